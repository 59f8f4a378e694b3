package dev.hapax.sdk;

import dev.hapax.protocol.Enums;
import dev.hapax.protocol.Refusal;

/** Anything that went wrong with a request, on the server, on the way or in the client's checks. */
public final class HapaxException extends RuntimeException {
  private final String code;

  public HapaxException(Refusal cause) {
    super(cause.getMessage(), cause);
    code = Enums.dashed(cause.reason());
  }

  /**
   * As in the server's problems: {@code no-such-object}, {@code precondition-failed}, {@code
   * unavailable} and so on. A server that fails attestation is {@code untrusted}.
   */
  public String code() {
    return code;
  }
}
