package dev.hapax.ingest.objects;

import dev.hapax.ingest.http.Exchange;
import dev.hapax.ingest.http.WireText;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.recipe.Metadata;
import java.util.Locale;

/** An object's content type and user metadata as headers. */
final class MetadataHeaders {
  private static final String PREFIX = "x-hapax-meta-";
  private static final String DEFAULT_TYPE = "application/octet-stream";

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
    Refusal.require(
        bytes <= Limits.MAX_METADATA_BYTES,
        "content type and metadata have "
            + bytes
            + " bytes; the limit is "
            + Limits.MAX_METADATA_BYTES);
    return metadata.build();
  }

  static void write(Exchange exchange, Metadata metadata) {
    String type = metadata.getContentType();
    exchange.setHeader("Content-Type", type.isEmpty() ? DEFAULT_TYPE : WireText.encode(type));
    metadata
        .getUserMap()
        .forEach((name, value) -> exchange.setHeader(PREFIX + name, WireText.encode(value)));
  }
}
