package dev.hapax.cli.output;

/** The exit codes, whose numbers scripts depend on. */
public enum ExitCode {
  OK(0),
  FAILED(1),
  USAGE(2),
  NOT_FOUND(3),
  PRECONDITION(4),
  UNTRUSTED(5),
  UNAVAILABLE(6),
  DENIED(7),
  /**
   * A backup has made its snapshot, but some files are missing from it or may not be consistent.
   */
  INCOMPLETE(8);

  private final int number;

  ExitCode(int number) {
    this.number = number;
  }

  public int number() {
    return number;
  }

  static ExitCode ofProblem(String code) {
    return switch (code) {
      case "invalid", "not-implemented" -> USAGE;
      case "not-found",
          "no-such-bucket",
          "no-such-object",
          "no-such-version",
          "no-such-zone",
          "no-such-upload" ->
          NOT_FOUND;
      case "precondition-failed", "already-exists", "bucket-not-empty", "conflict", "busy" ->
          PRECONDITION;
      case "untrusted" -> UNTRUSTED;
      case "unavailable",
          "not-ready",
          "not-owner",
          "timeout",
          "keys-needed",
          "no-such-handle",
          "outdated",
          "key-rotated",
          "rate-limited" ->
          UNAVAILABLE;
      case "unauthenticated", "forbidden", "locked", "quota-exceeded", "suspended" -> DENIED;
      default -> FAILED;
    };
  }

  /** Combines the codes of a run. A specific code survives only if every failure has it. */
  ExitCode and(ExitCode failure) {
    return this == OK || this == failure ? failure : FAILED;
  }
}
