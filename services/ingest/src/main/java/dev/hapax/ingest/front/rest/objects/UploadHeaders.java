package dev.hapax.ingest.front.rest.objects;

import dev.hapax.http.Exchange;
import dev.hapax.ingest.front.rest.RouteParameters;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.ingest.operations.objects.Names;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.object.VersionId;
import dev.hapax.protocol.recipe.Metadata;
import dev.hapax.protocol.recipe.ObjectName;
import java.util.List;
import java.util.Optional;

/** The headers that change what the body of a PUT means. */
final class UploadHeaders {
  static final String COPY_SOURCE = "X-Hapax-Copy-Source";
  static final String COPY_SOURCE_MATCH = "X-Hapax-Copy-Source-If-Match";
  static final String COPY_SOURCE_VERSION = "X-Hapax-Copy-Source-Version";
  static final String COPY_METADATA = "X-Hapax-Copy-Metadata";

  /** Ignoring one of these would store something else than the client means, or skip its check. */
  private static final List<String> UNSUPPORTED =
      List.of("Content-Range", "Content-MD5", "Content-Digest", "Repr-Digest", "Content-Encoding");

  private UploadHeaders() {}

  static void requirePlainBody(Exchange exchange) {
    for (String header : UNSUPPORTED) {
      if (exchange.header(header).filter(value -> !value.equals("identity")).isPresent()) {
        throw new Refusal(Reason.NOT_IMPLEMENTED, "an upload with " + header + " is not supported");
      }
    }
    if (exchange
        .header("Transfer-Encoding")
        .filter(it -> !it.equalsIgnoreCase("chunked"))
        .isPresent()) {
      throw new Refusal(Reason.NOT_IMPLEMENTED, "the only transfer encoding supported is chunked");
    }
  }

  static void requireNoCopy(Exchange exchange) {
    for (String header :
        List.of(COPY_SOURCE, COPY_SOURCE_MATCH, COPY_SOURCE_VERSION, COPY_METADATA)) {
      Refusal.require(
          exchange.header(header).isEmpty(),
          header + " is only for the copy of a whole object, with " + COPY_SOURCE);
    }
  }

  static ObjectName copySource(Exchange exchange, Caller caller) {
    String[] names = exchange.header(COPY_SOURCE).orElseThrow().split("/", 2);
    Refusal.require(
        names.length == 2,
        COPY_SOURCE + " must be BUCKET/KEY, with the key percent-encoded as in a URL");
    return Names.object(
        caller, Exchange.percentDecoded(names[0]), Exchange.percentDecoded(names[1]));
  }

  static Optional<VersionId> copySourceVersion(Exchange exchange) {
    return exchange
        .header(COPY_SOURCE_VERSION)
        .map(it -> RouteParameters.version(it, COPY_SOURCE_VERSION));
  }

  /** Empty if the copy keeps its source's. */
  static Optional<Metadata> copyMetadata(Exchange exchange) {
    String choice = exchange.header(COPY_METADATA).orElse("keep");
    if (choice.equals("replace")) {
      return Optional.of(MetadataHeaders.read(exchange));
    }
    Refusal.require(choice.equals("keep"), COPY_METADATA + " must be keep or replace");
    MetadataHeaders.requireNone(
        exchange,
        "a copy keeps its source's metadata unless it has " + COPY_METADATA + ": replace");
    return Optional.empty();
  }
}
