package dev.hapax.enclave.rig;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Assertions on what an enclave refuses. */
public final class Refusals {
  private Refusals() {}

  /**
   * A box whose key generation was changed asks for that key first. The host then calls it damaged.
   */
  public static void assertRefusedAsChanged(ThrowingCallable action) {
    assertThatThrownBy(action)
        .isInstanceOfSatisfying(
            Refusal.class,
            it ->
                assertThat(it.reason()).as(it.getMessage()).isIn(Reason.DAMAGED, Reason.NEWER_KEY));
  }

  public static void assertRefused(Reason reason, ThrowingCallable action) {
    assertThatThrownBy(action)
        .isInstanceOfSatisfying(
            Refusal.class, it -> assertThat(it.reason()).as(it.getMessage()).isEqualTo(reason));
  }
}
