package dev.hapax.ingest.front.rest.objects;

import dev.hapax.api.ObjectMetadata;
import dev.hapax.api.Param;
import dev.hapax.http.Exchange;
import dev.hapax.http.WireText;
import dev.hapax.ingest.front.rest.RestRequest;
import dev.hapax.ingest.operations.objects.Names;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.recipe.Metadata;
import dev.hapax.protocol.recipe.ObjectName;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The headers of a PUT that carry metadata, or that change what its body means. */
final class UploadHeaders {
  /** Ignoring one of these would store something else than the client means, or skip its check. */
  private static final List<String> UNSUPPORTED =
      List.of("Content-Range", "Content-MD5", "Content-Digest", "Repr-Digest", "Content-Encoding");

  private static final List<Param> OF_COPIES =
      List.of(
          Param.COPY_SOURCE,
          Param.COPY_SOURCE_IF_MATCH,
          Param.COPY_SOURCE_VERSION,
          Param.COPY_METADATA);

  private UploadHeaders() {}

  static void requirePlainBody(Exchange exchange) {
    for (String header : UNSUPPORTED) {
      if (!exchange.header(header).orElse("identity").equals("identity")) {
        throw new Refusal(Reason.NOT_IMPLEMENTED, "an upload with " + header + " is not supported");
      }
    }
    if (!exchange.header("Transfer-Encoding").orElse("chunked").equalsIgnoreCase("chunked")) {
      throw new Refusal(Reason.NOT_IMPLEMENTED, "the only transfer encoding supported is chunked");
    }
  }

  static void requireNoCopy(RestRequest<?> request) {
    for (Param header : OF_COPIES) {
      Refusal.require(
          request.find(header).isEmpty(),
          header.wireName() + " is only for the copy of a whole object, with X-Hapax-Copy-Source");
    }
  }

  static Metadata metadata(RestRequest<?> request) {
    Exchange exchange = request.exchange();
    boolean escaped = request.flag(Param.ESCAPED_METADATA);
    Metadata sent =
        ObjectMetadata.fromHeaders(
            exchange.headers().names(),
            name -> {
              String value = exchange.header(name).orElseThrow();
              return escaped ? Exchange.percentDecoded(value) : WireText.decode(value, name);
            });
    return ObjectMetadata.checked(sent.getContentType(), sent.getUserMap());
  }

  static void requireNoMetadata(RestRequest<?> request, String why) {
    Set<String> names = request.exchange().headers().names();
    Refusal.require(ObjectMetadata.fromHeaders(names, _ -> "").getUserCount() == 0, why);
  }

  static ObjectName copySource(RestRequest<?> request) {
    String[] names = request.get(Param.COPY_SOURCE).split("/", 2);
    Refusal.require(
        names.length == 2,
        "X-Hapax-Copy-Source must be BUCKET/KEY, with the key percent-encoded as in a URL");
    return Names.object(
        request.caller(), Exchange.percentDecoded(names[0]), Exchange.percentDecoded(names[1]));
  }

  /** Returns the copy's metadata, or nothing if it keeps that of its source. */
  static Optional<Metadata> copyMetadata(RestRequest<?> request) {
    String choice = request.find(Param.COPY_METADATA).orElse("keep");
    if (choice.equals("replace")) {
      return Optional.of(metadata(request));
    }
    Refusal.require(choice.equals("keep"), "X-Hapax-Copy-Metadata must be keep or replace");
    requireNoMetadata(
        request, "a copy keeps its source's metadata unless it has X-Hapax-Copy-Metadata: replace");
    // The flag has nothing to act on here, but a malformed one is still refused.
    var _ = request.flag(Param.ESCAPED_METADATA);
    return Optional.empty();
  }
}
