package dev.hapax.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.recipe.Metadata;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * The rules for an object's content type and user metadata, and their form as headers. The rules
 * hold in every bucket mode, so that an object can move between buckets.
 */
public final class ObjectMetadata {
  public static final String PREFIX = "x-hapax-meta-";
  private static final String TYPE = "content-type";

  private ObjectMetadata() {}

  /** Refuses what headers could not carry back. Names are put in lower case. */
  public static Metadata checked(String contentType, Map<String, String> user) {
    Metadata.Builder metadata = Metadata.newBuilder().setContentType(checked(contentType));
    int bytes = contentType.getBytes(UTF_8).length;
    for (Map.Entry<String, String> entry : user.entrySet()) {
      String name = entry.getKey().toLowerCase(Locale.ROOT);
      Refusal.require(
          entry.getKey().matches("[!#$%&'*+.^_`|~0-9A-Za-z-]+") && !metadata.containsUser(name),
          "each metadata value needs a name of its own, which a header could have");
      metadata.putUser(name, checked(entry.getValue()));
      bytes += name.length() + entry.getValue().getBytes(UTF_8).length;
    }
    Refusal.require(
        bytes <= Limits.MAX_METADATA_BYTES,
        "content type and metadata have %d bytes; the limit is %d"
            .formatted(bytes, Limits.MAX_METADATA_BYTES));
    return metadata.build();
  }

  private static String checked(String value) {
    Refusal.require(
        value.equals(value.trim())
            && value.chars().noneMatch(it -> (it < ' ' && it != '\t') || it == 0x7f)
            && UTF_8.newEncoder().canEncode(value),
        "a content type or metadata value has no control character, and no space at either end");
    return value;
  }

  /** Returns the headers by name. An empty content type has no header. */
  public static Map<String, String> toHeaders(Metadata metadata) {
    Map<String, String> headers = new LinkedHashMap<>();
    if (!metadata.getContentType().isEmpty()) {
      headers.put("Content-Type", metadata.getContentType());
    }
    metadata.getUserMap().forEach((name, value) -> headers.put(PREFIX + name, value));
    return headers;
  }

  /** Picks the metadata from a message's headers. The function gives a header's decoded value. */
  public static Metadata fromHeaders(Set<String> names, UnaryOperator<String> valueOf) {
    Metadata.Builder metadata = Metadata.newBuilder();
    for (String header : names) {
      String name = header.toLowerCase(Locale.ROOT);
      if (name.equals(TYPE)) {
        metadata.setContentType(valueOf.apply(header));
      } else if (name.startsWith(PREFIX)) {
        metadata.putUser(name.substring(PREFIX.length()), valueOf.apply(header));
      }
    }
    return metadata.build();
  }
}
