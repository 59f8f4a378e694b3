package dev.hapax.protocol;

import dev.hapax.protocol.failure.Failure;
import dev.hapax.protocol.failure.Reason;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An error with a cause that its receiver can act on. It crosses the enclave boundary, Kafka and
 * HTTP unchanged, so its message must never hold content, metadata or keys.
 */
public final class Refusal extends RuntimeException {
  private final Reason reason;

  public Refusal(Reason reason, String message) {
    this(reason, message, null);
  }

  public Refusal(Reason reason, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.reason = reason;
  }

  /** Returns the refusal. Any other exception is a fault, whose message the caller must not see. */
  public static Refusal from(RuntimeException failure) {
    return failure instanceof Refusal refusal
        ? refusal
        : new Refusal(Reason.INTERNAL, "the server failed; its log has the cause");
  }

  public static Refusal invalid(String message) {
    return new Refusal(Reason.INVALID, message);
  }

  public static Refusal damaged(String message) {
    return new Refusal(Reason.DAMAGED, message);
  }

  public static Refusal unavailable(String message) {
    return new Refusal(Reason.UNAVAILABLE, message);
  }

  public static Refusal outdated(String message) {
    return new Refusal(Reason.OUTDATED, message);
  }

  /** Refuses as invalid unless the condition holds. */
  public static void require(boolean condition, String message) {
    if (!condition) {
      throw invalid(message);
    }
  }

  /** Refuses as forbidden unless the condition holds. */
  public static void forbidUnless(boolean condition, String message) {
    if (!condition) {
      throw new Refusal(Reason.FORBIDDEN, message);
    }
  }

  public Reason reason() {
    return reason;
  }

  /** Rethrows this refusal unless it has the one reason that a catch block handles. */
  public void rethrowUnless(Reason handled) {
    if (reason != handled) {
      throw this;
    }
  }

  /** Rethrows this refusal unless {@link #isDamage} holds. */
  public void rethrowUnlessDamage() {
    if (!isDamage()) {
      throw this;
    }
  }

  /** Returns whether the operator should hear of it. Other refusals concern only the client. */
  public boolean isFault() {
    return Set.of(Reason.INTERNAL, Reason.DAMAGED, Reason.UNKNOWN_VERSION, Reason.UNAVAILABLE)
        .contains(reason);
  }

  /** Returns whether something that should be stored is missing, or is not as it was written. */
  public boolean isDamage() {
    return reason == Reason.DAMAGED
        || reason == Reason.NOT_FOUND
        || reason == Reason.UNKNOWN_VERSION;
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }

  /** Returns the bytes to send in place of a reply. {@link Format#decodeReply} throws them. */
  public byte[] encode() {
    return Format.FAILURE.encode(
        Failure.newBuilder().setReason(reason).setMessage(getMessage()).build());
  }
}
