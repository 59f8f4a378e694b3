package dev.hapax.attestation.dcap;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import java.util.concurrent.Callable;

/** The two ways to fail: input that cannot be read is invalid, and a verdict is forbidden. */
final class InputChecks {
  private InputChecks() {}

  static Refusal forbidden(String verdict) {
    return new Refusal(Reason.FORBIDDEN, verdict);
  }

  static void requireSize(ByteString bytes, int maxBytes, String name) {
    Refusal.require(!bytes.isEmpty(), name + " is missing");
    Refusal.require(bytes.size() <= maxBytes, name + " is larger than " + maxBytes + " bytes");
  }

  /**
   * Runs a library's parser. Bouncy Castle reports bad input with many kinds of unchecked
   * exception, some only when a field is read, so a parser copies out every field inside this call.
   * The library's message may quote the input and stays out of ours.
   */
  static <T> T parse(String name, Callable<T> parser) {
    try {
      return parser.call();
    } catch (Refusal refusal) {
      throw refusal;
    } catch (Exception e) {
      throw new Refusal(Reason.INVALID, name + " is malformed", e);
    }
  }
}
