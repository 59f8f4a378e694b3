package dev.hapax.ingest.front.common;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hapax.messaging.Time;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.Tenant;
import dev.hapax.protocol.failure.Reason;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class TenantGateTest {
  /** A pause moves the clock. */
  private static final class FakeTime implements Time {
    long nanos;

    @Override
    public long millis() {
      return nanos / 1_000_000;
    }

    @Override
    public long nanos() {
      return nanos;
    }

    @Override
    public void pause(Duration time) {
      nanos += time.toNanos();
    }
  }

  private final FakeTime time = new FakeTime();

  @Test
  void aFloodGetsItsRateAndNoMore() {
    TenantGate gate = gate(Tenant.newBuilder().setRequestsPerSecond(10));
    int attempts = 0;
    for (; time.millis() < 60_000; attempts++) {
      if (enters(gate)) {
        gate.leave();
      }
      time.pause(Duration.ofMillis(1));
    }

    assertThat(gate.takeUnreported().getRequests()).isBetween(550L, 610L);
    assertThat(attempts).as("refusals slow a client that does not wait").isLessThan(1200);
  }

  @Test
  void aRefusalHoldsNoPlaceAndAnEndFreesOne() {
    TenantGate gate = gate(Tenant.newBuilder().setConcurrentRequests(2).setRequestsPerSecond(1));
    assertThat(List.of(enters(gate), enters(gate), enters(gate)))
        .containsExactly(true, false, false);
    time.pause(Duration.ofSeconds(1));
    assertThat(enters(gate)).isTrue();
    time.pause(Duration.ofSeconds(1));
    assertThatThrownBy(gate::enter).hasMessageContaining("2 requests running");

    gate.leave();

    assertThat(enters(gate)).isTrue();
  }

  @Test
  void bytesInAndOutShareOneRateWhichRereadingTheLimitsDoesNotRefill() {
    TenantGate gate = gate(Tenant.newBuilder().setBytesPerSecond(1 << 20));
    for (int i = 0; i < 10; i++) {
      gate.received(1 << 20);
      gate.sending(1 << 20);
      gate.update(gate.tenant());
    }

    assertThat(time.millis()).isBetween(18_900L, 19_100L);
  }

  private TenantGate gate(Tenant.Builder limits) {
    return new TenantGate(limits.build(), time, new SimpleMeterRegistry());
  }

  private static boolean enters(TenantGate gate) {
    try {
      gate.enter();
      return true;
    } catch (Refusal refusal) {
      assertThat(refusal.reason()).isEqualTo(Reason.RATE_LIMITED);
      return false;
    }
  }
}
