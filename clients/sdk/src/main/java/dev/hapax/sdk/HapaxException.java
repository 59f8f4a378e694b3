package dev.hapax.sdk;

/** Anything that went wrong with a request, on the server, on the way or in the client's checks. */
public final class HapaxException extends RuntimeException {
  private final String code;

  public HapaxException(String code, String message, Throwable cause) {
    super(message, cause);
    this.code = code;
  }

  /**
   * Returns the code, as in the server's problems: {@code no-such-object}, {@code unavailable} and
   * so on. A server that fails attestation is {@code untrusted}.
   */
  public String code() {
    return code;
  }
}
