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
    Simulation.runScript(testbed -> {
      long before = clockOf(testbed).tick();
      long began = testbed.run.scheduler.clock().nanos();
      for (int days : new int[] {365, -730, 365}) {
        testbed.run.scheduler.clock().jumpWallClock(Duration.ofDays(days));
        runFor(testbed, Duration.ofMinutes(10));
        testbed.deployment.restartAll();
      }
      long passed = (testbed.run.scheduler.clock().nanos() - began) / 1_000_000;
      assertThat(clockOf(testbed).tick() - before).isBetween(passed - MINUTE, passed);
    });
  }

  @ParameterizedTest
  @ValueSource(ints = {365, -365})
  void aStepOfTheDateCountsOnlyOnceItHasLasted(int days) {
    Simulation.runScript(testbed -> {
      long old = testbed.run.scheduler.clock().millis();
      testbed.run.scheduler.clock().jumpWallClock(Duration.ofDays(days));
      testbed.deployment.restartAll();
      runFor(testbed, Duration.ofMinutes(55));
      long stepped = testbed.run.scheduler.clock().millis();
      long expected = old + 55 * MINUTE;
      assertThat(clockOf(testbed).earliestMillis())
          .isCloseTo(Math.min(expected, stepped), within(6 * MINUTE));
      assertThat(clockOf(testbed).latestMillis())
          .isCloseTo(Math.max(expected, stepped), within(6 * MINUTE));

      runFor(testbed, Duration.ofMinutes(70));
      assertThat(clockOf(testbed).earliestMillis())
          .isEqualTo(clockOf(testbed).latestMillis())
          .isEqualTo(testbed.run.scheduler.clock().millis());
    });
  }

  private static void runFor(Testbed testbed, Duration time) {
    for (long ticks = time.dividedBy(ClusterClock.TICK_EVERY); ticks > 0; ticks--) {
      testbed.deployment.ingest.forEach(node -> node.catalog.clock().tick());
      testbed.run.scheduler.pause(ClusterClock.TICK_EVERY);
    }
    clockOf(testbed).tick();
  }

  private static ClusterClock clockOf(Testbed testbed) {
    return testbed.deployment.ingest.getFirst().catalog.clock();
  }
}
