package dev.hapax.ingest.front.rest;

import dev.hapax.api.NodeApi;
import dev.hapax.http.Exchange;
import dev.hapax.ingest.front.common.Requests;
import dev.hapax.protocol.Enums;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import java.util.Set;
import org.springframework.http.HttpStatus;

/** Turns refusals into RFC 9457 problems. */
final class Problems {
  /** The headers that explain a refusal. */
  private static final Set<String> KEPT = Set.of("Allow", Requests.ID_HEADER);

  private Problems() {}

  static void send(Exchange exchange, Refusal refusal) {
    HttpStatus status = statusOf(refusal.reason());
    exchange.resetHeaders(
        status == HttpStatus.REQUESTED_RANGE_NOT_SATISFIABLE
            ? Set.of("Content-Range", Requests.ID_HEADER)
            : KEPT);
    if (status == HttpStatus.UNAUTHORIZED) {
      exchange.setHeader("WWW-Authenticate", "Bearer");
    } else if (status == HttpStatus.SERVICE_UNAVAILABLE || status == HttpStatus.TOO_MANY_REQUESTS) {
      exchange.setHeader("Retry-After", 1);
    }
    String code = Enums.dashed(refusal.reason());
    // With the default type, the title is that of the status. The code tells causes apart.
    var problem =
        new NodeApi.Problem(
            "about:blank", status.getReasonPhrase(), status.value(), refusal.getMessage(), code);
    exchange.send(status.value(), "application/problem+json", Router.bytesOf(problem));
  }

  static HttpStatus statusOf(Reason reason) {
    return switch (reason) {
      case INVALID -> HttpStatus.BAD_REQUEST;
      case UNAUTHENTICATED -> HttpStatus.UNAUTHORIZED;
      case FORBIDDEN, LOCKED, QUOTA_EXCEEDED, SUSPENDED, UNTRUSTED -> HttpStatus.FORBIDDEN;
      case RATE_LIMITED -> HttpStatus.TOO_MANY_REQUESTS;
      case NOT_FOUND,
          NO_SUCH_BUCKET,
          NO_SUCH_OBJECT,
          NO_SUCH_VERSION,
          NO_SUCH_ZONE,
          NO_SUCH_UPLOAD ->
          HttpStatus.NOT_FOUND;
      case METHOD_NOT_ALLOWED -> HttpStatus.METHOD_NOT_ALLOWED;
      case TIMEOUT -> HttpStatus.REQUEST_TIMEOUT;
      case ALREADY_EXISTS, BUCKET_NOT_EMPTY, KEY_ROTATED, CONFLICT, BUSY -> HttpStatus.CONFLICT;
      case PRECONDITION_FAILED -> HttpStatus.PRECONDITION_FAILED;
      case TOO_LARGE -> HttpStatus.CONTENT_TOO_LARGE;
      case RANGE_NOT_SATISFIABLE -> HttpStatus.REQUESTED_RANGE_NOT_SATISFIABLE;
      case INSUFFICIENT_STORAGE -> HttpStatus.INSUFFICIENT_STORAGE;
      case INTERNAL, DAMAGED, NEWER_KEY, UNKNOWN_VERSION, UNRECOGNIZED ->
          HttpStatus.INTERNAL_SERVER_ERROR;
      case NOT_IMPLEMENTED -> HttpStatus.NOT_IMPLEMENTED;
      case UNAVAILABLE, OUTDATED, KEYS_NEEDED, NOT_OWNER, NOT_READY, NO_SUCH_HANDLE ->
          HttpStatus.SERVICE_UNAVAILABLE;
    };
  }
}
