package dev.hapax.bridge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.Description;
import dev.hapax.protocol.calls.None;
import dev.hapax.protocol.keys.Role;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import org.junit.jupiter.api.Test;

class EnclaveClientTest {
  private final SimpleMeterRegistry metrics = new SimpleMeterRegistry();
  private byte[] reply =
      Format.ENCLAVE_RESULT.encode(Description.newBuilder().setRole(Role.DEDUP).build());
  private final EnclaveClient client = new EnclaveClient(_ -> reply, metrics);

  @Test
  void everyCallIsTimedUnderItsRoleAndNameEvenIfItIsRefused() {
    assertThat(client.call(Calls.DESCRIBE, None.getDefaultInstance()))
        .isEqualTo(client.description());
    reply = Refusal.invalid("no").encode();
    assertThatThrownBy(() -> client.call(Calls.DESCRIBE, None.getDefaultInstance()))
        .isInstanceOf(Refusal.class)
        .hasMessage("no");

    assertThat(metrics.timer("hapax.enclave.calls", "role", "dedup", "call", "describe").count())
        .isEqualTo(2);
  }

  @Test
  void closingAHandleIgnoresOnlyThatTheEnclaveHasDied() {
    reply = Refusal.unavailable("it stopped").encode();
    assertThatCode(() -> client.close(1)).doesNotThrowAnyException();

    reply = Refusal.invalid("no such handle").encode();
    assertThatThrownBy(() -> client.close(1)).hasMessage("no such handle");
  }
}
