package dev.hapax.load.client;

/** An operation that ended badly and is not tried again. */
public final class Failure extends RuntimeException {
  public enum Kind {
    /** A read gave other bytes than were written. */
    WRONG,
    /** An acknowledged object is not there. */
    LOST,
    /** A 429 to a client that does not retry those. */
    REFUSED,
    /** No node served the request in time. */
    UNAVAILABLE,
    /** Any other answer that the API does not promise. */
    UNEXPECTED
  }

  private final Kind kind;
  private final String subject;

  Failure(Kind kind, String subject, String cause) {
    super(cause, null, false, false);
    this.kind = kind;
    this.subject = subject;
  }

  public Kind kind() {
    return kind;
  }

  /** The path that was asked for. */
  public String subject() {
    return subject;
  }
}
