package dev.hapax.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.hapax.cluster.ClusterClock;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClusterClockTest {
  private static final long MINUTE = Duration.ofMinutes(1).toMillis();

  @Test
  void steadyTimeFollowsWhatReallyPassesThroughJumpsAndRestarts() {
    Simulation.runScript(cast -> {
      long before = clockOf(cast).tick();
      long began = cast.run.scheduler.clock().nanos();
      for (int days : new int[] {365, -730, 365}) {
        cast.run.scheduler.clock().jumpWallClock(Duration.ofDays(days));
        runFor(cast, Duration.ofMinutes(10));
        cast.deployment.restartAll();
      }
      long passed = (cast.run.scheduler.clock().nanos() - began) / 1_000_000;
      assertThat(clockOf(cast).tick() - before).isBetween(passed - MINUTE, passed);
    });
  }

  @ParameterizedTest
  @ValueSource(ints = {365, -365})
  void aStepOfTheDateCountsOnlyOnceItHasLasted(int days) {
    Simulation.runScript(cast -> {
      long old = cast.run.scheduler.clock().millis();
      cast.run.scheduler.clock().jumpWallClock(Duration.ofDays(days));
      cast.deployment.restartAll();
      runFor(cast, Duration.ofMinutes(55));
      long stepped = cast.run.scheduler.clock().millis();
      long expected = old + 55 * MINUTE;
      assertThat(clockOf(cast).earliestMillis())
          .isCloseTo(Math.min(expected, stepped), within(6 * MINUTE));
      assertThat(clockOf(cast).latestMillis())
          .isCloseTo(Math.max(expected, stepped), within(6 * MINUTE));

      runFor(cast, Duration.ofMinutes(70));
      assertThat(clockOf(cast).earliestMillis())
          .isEqualTo(clockOf(cast).latestMillis())
          .isEqualTo(cast.run.scheduler.clock().millis());
    });
  }

  private static void runFor(Cast cast, Duration time) {
    for (long ticks = time.dividedBy(ClusterClock.TICK_EVERY); ticks > 0; ticks--) {
      cast.deployment.ingest.forEach(node -> node.catalog.clock().tick());
      cast.run.scheduler.pause(ClusterClock.TICK_EVERY);
    }
    clockOf(cast).tick();
  }

  private static ClusterClock clockOf(Cast cast) {
    return cast.deployment.ingest.getFirst().catalog.clock();
  }
}
