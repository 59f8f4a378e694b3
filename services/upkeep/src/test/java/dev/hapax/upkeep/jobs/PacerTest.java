package dev.hapax.upkeep.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.messaging.Time;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class PacerTest {
  private static final long SECOND = 1_000_000_000;

  private long now;
  private boolean busy;
  private final Time time =
      new Time() {
        @Override
        public long millis() {
          return 0;
        }

        @Override
        public long nanos() {
          return now;
        }

        @Override
        public void pause(Duration duration) {}
      };

  @Test
  void stepsSideBySideShareTheByteLimitAndSaveNothingUp() {
    var pacer = new Pacer(time, 100, () -> busy);
    assertThat(pacer.charge(0, 100)).isEqualTo(SECOND);
    assertThat(pacer.charge(0, 200)).isEqualTo(3 * SECOND);
    now = 100 * SECOND;
    assertThat(pacer.charge(now, 100)).isEqualTo(101 * SECOND);
  }

  @Test
  void aJobHoldsBackOnlyWhileTenantsTransfer() {
    var pacer = new Pacer(time, 0, () -> busy);
    now = SECOND;
    assertThat(pacer.charge(0, 1 << 30)).isLessThanOrEqualTo(now);
    busy = true;
    now = 2 * SECOND;
    for (int step = 0; step < Pacer.FREE_LIGHT_STEPS; step++) {
      assertThat(pacer.charge(SECOND, 0)).isLessThanOrEqualTo(now);
    }
    assertThat(pacer.charge(SECOND, 0)).isEqualTo(6 * SECOND);
  }
}
