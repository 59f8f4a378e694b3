package dev.hapax.s3.wire;

import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import java.util.Map;

/** A refusal under one of S3's codes, by which clients tell causes apart. */
public final class S3Error extends RuntimeException {
  private final int status;
  private final String code;
  private final transient Map<String, String> headers;

  public S3Error(int status, String code, String message) {
    this(status, code, message, Map.of());
  }

  public S3Error(int status, String code, String message, Map<String, String> headers) {
    super(message);
    this.status = status;
    this.code = code;
    this.headers = Map.copyOf(headers);
  }

  public static S3Error of(RuntimeException failure) {
    if (failure instanceof S3Error error) {
      return error;
    }
    Refusal refusal = Refusal.from(failure);
    String why = refusal.getMessage();
    return switch (refusal.reason()) {
      case INVALID -> badRequest(why);
      case UNAUTHENTICATED, FORBIDDEN, UNTRUSTED, LOCKED -> denied(why);
      case QUOTA_EXCEEDED -> new S3Error(403, "QuotaExceeded", why);
      case SUSPENDED -> new S3Error(403, "AccountProblem", why);
      case RATE_LIMITED -> slowDown(why);
      case NO_SUCH_BUCKET -> new S3Error(404, "NoSuchBucket", why);
      case NO_SUCH_OBJECT -> new S3Error(404, "NoSuchKey", why);
      case NO_SUCH_VERSION -> new S3Error(404, "NoSuchVersion", why);
      case NO_SUCH_UPLOAD -> new S3Error(404, "NoSuchUpload", why);
      case METHOD_NOT_ALLOWED -> new S3Error(405, "MethodNotAllowed", why);
      case TIMEOUT -> new S3Error(400, "RequestTimeout", why);
      case ALREADY_EXISTS -> new S3Error(409, "BucketAlreadyOwnedByYou", why);
      case BUCKET_NOT_EMPTY -> new S3Error(409, "BucketNotEmpty", why);
      case CONFLICT -> new S3Error(409, "InvalidBucketState", why);
      case PRECONDITION_FAILED -> unmet(why);
      case TOO_LARGE -> new S3Error(400, "EntityTooLarge", why);
      case RANGE_NOT_SATISFIABLE -> new S3Error(416, "InvalidRange", why);
      case INSUFFICIENT_STORAGE -> new S3Error(507, "InsufficientStorage", why);
      case NOT_IMPLEMENTED -> new S3Error(501, "NotImplemented", why);
      case UNAVAILABLE,
          OUTDATED,
          KEYS_NEEDED,
          NOT_OWNER,
          NOT_READY,
          NO_SUCH_HANDLE,
          BUSY,
          KEY_ROTATED ->
          new S3Error(503, "ServiceUnavailable", why, Map.of("Retry-After", "1"));
      // Not 404 for what is missing inside: a client would take the object for deleted.
      case INTERNAL, DAMAGED, NOT_FOUND, NO_SUCH_ZONE, NEWER_KEY, UNKNOWN_VERSION, UNRECOGNIZED ->
          new S3Error(500, "InternalError", why);
    };
  }

  public static S3Error badRequest(String why) {
    return new S3Error(400, "InvalidRequest", why);
  }

  public static S3Error badArgument(String why) {
    return new S3Error(400, "InvalidArgument", why);
  }

  public static S3Error badXml(String why) {
    return new S3Error(400, "MalformedXML", why);
  }

  public static S3Error denied(String why) {
    return new S3Error(403, "AccessDenied", why);
  }

  public static S3Error unmet(String why) {
    return new S3Error(412, "PreconditionFailed", why);
  }

  public static S3Error keyTooLong() {
    return new S3Error(
        400, "KeyTooLongError", "a key has at most " + Limits.MAX_KEY_BYTES + " bytes");
  }

  public static S3Error slowDown(String why) {
    return new S3Error(503, "SlowDown", why, Map.of("Retry-After", "1"));
  }

  public static S3Error notImplemented(String what) {
    return new S3Error(501, "NotImplemented", "Hapax does not implement " + what);
  }

  public int status() {
    return status;
  }

  public String code() {
    return code;
  }

  public Map<String, String> headers() {
    return headers;
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
