package dev.hapax.dedup.shard;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class BackgroundThrottleTest {
  private final SettableClock clock = new SettableClock();
  private final BackgroundThrottle pace = new BackgroundThrottle(clock);

  @Test
  void workGetsAThirdOfTheTime() {
    long start = clock.nowMillis;
    long worked = 0;
    while (clock.nowMillis < start + 600_000) {
      if (pace.isResting()) {
        clock.nowMillis += 10;
      } else {
        clock.nowMillis += 400;
        pace.charge(clock.nowMillis - 400);
        worked += 400;
      }
    }
    assertThat(worked).isBetween(195_000L, 205_000L);
  }

  @Test
  void aClockThatIsSetBackCostsHalfAMinute() {
    pace.charge(clock.nowMillis);
    clock.nowMillis -= 500_000;
    assertThat(pace.isResting()).isTrue();
    clock.nowMillis += 30_000;
    assertThat(pace.isResting()).isFalse();
  }
}
