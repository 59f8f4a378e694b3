package dev.hapax.attestation.dcap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Asserts that a call is refused, and for the right cause. */
public final class RefusalAssertions {
  private RefusalAssertions() {}

  public static void assertRefused(Reason reason, String cause, ThrowingCallable call) {
    assertThatThrownBy(call)
        .hasMessageContaining(cause)
        .isInstanceOfSatisfying(
            Refusal.class, refusal -> assertThat(refusal.reason()).isEqualTo(reason));
  }
}
