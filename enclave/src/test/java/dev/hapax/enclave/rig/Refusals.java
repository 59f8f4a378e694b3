package dev.hapax.enclave.rig;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Assertions on what an enclave refuses. */
public final class Refusals {
  private Refusals() {}

  public static void assertRefused(Reason reason, ThrowingCallable action) {
    assertThatThrownBy(action)
        .isInstanceOfSatisfying(
            Refusal.class, it -> assertThat(it.reason()).as(it.getMessage()).isEqualTo(reason));
  }
}
