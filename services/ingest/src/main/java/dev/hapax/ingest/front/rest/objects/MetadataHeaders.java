package dev.hapax.ingest.front.rest.objects;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hapax.http.Exchange;
import dev.hapax.http.JsonObject;
import dev.hapax.http.WireText;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.recipe.Metadata;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** An object's content type and user metadata as headers. */
final class MetadataHeaders {
  private static final String PREFIX = "x-hapax-meta-";
  private static final String DEFAULT_TYPE = "application/octet-stream";

  private static final Pattern NAME = Pattern.compile("[!#$%&'*+.^_`|~0-9A-Za-z-]+");

  private MetadataHeaders() {}

  static Metadata read(Exchange exchange) {
    Metadata.Builder metadata = Metadata.newBuilder();
    String type = exchange.header("Content-Type").orElse("");
    int bytes = type.length();
    metadata.setContentType(WireText.decode(type, "Content-Type"));
    for (String header : exchange.headers().names()) {
      String lowerCase = header.toLowerCase(Locale.ROOT);
      if (lowerCase.startsWith(PREFIX)) {
        String name = lowerCase.substring(PREFIX.length());
        Refusal.require(!name.isEmpty(), "X-Hapax-Meta- needs a name after it");
        String value = exchange.header(header).orElseThrow();
        metadata.putUser(name, WireText.decode(value, "a metadata value"));
        bytes += name.length() + value.length();
      }
    }
    requireFits(bytes);
    return metadata.build();
  }

  /** It comes back as headers, so it must be what headers could have brought. */
  static Optional<Metadata> read(JsonObject json) {
    Optional<String> type = json.text("contentType");
    Optional<Map<String, String>> user = json.texts("metadata");
    if (type.isEmpty() && user.isEmpty()) {
      return Optional.empty();
    }
    Metadata.Builder metadata = Metadata.newBuilder().setContentType(headerValue(type.orElse("")));
    int bytes = metadata.getContentTypeBytes().size();
    for (Map.Entry<String, String> entry : user.orElse(Map.of()).entrySet()) {
      String name = entry.getKey().toLowerCase(Locale.ROOT);
      Refusal.require(
          NAME.matcher(entry.getKey()).matches() && !metadata.containsUser(name),
          "a metadata name is a header's name, and is given once");
      metadata.putUser(name, headerValue(entry.getValue()));
      bytes += name.length() + entry.getValue().getBytes(UTF_8).length;
    }
    requireFits(bytes);
    return Optional.of(metadata.build());
  }

  static void requireNone(Exchange exchange, String why) {
    Refusal.require(
        exchange.headers().names().stream()
            .noneMatch(name -> name.toLowerCase(Locale.ROOT).startsWith(PREFIX)),
        why);
  }

  private static String headerValue(String text) {
    Refusal.require(
        text.equals(text.trim())
            && text.chars().noneMatch(it -> (it < ' ' && it != '\t') || it == 0x7f)
            && UTF_8.newEncoder().canEncode(text),
        "a content type or metadata value has no control character, and no space at either end");
    return text;
  }

  private static void requireFits(int bytes) {
    Refusal.require(
        bytes <= Limits.MAX_METADATA_BYTES,
        "content type and metadata have "
            + bytes
            + " bytes; the limit is "
            + Limits.MAX_METADATA_BYTES);
  }

  static void write(Exchange exchange, Metadata metadata) {
    String type = metadata.getContentType();
    exchange.setHeader("Content-Type", type.isEmpty() ? DEFAULT_TYPE : WireText.encode(type));
    metadata
        .getUserMap()
        .forEach((name, value) -> exchange.setHeader(PREFIX + name, WireText.encode(value)));
  }
}
