package dev.hapax.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class SimulationTest {
  static final int SEEDS = 200;

  @Test
  void noSeedLosesOrChangesAnObjectAndTogetherTheyReachTheRarePaths() {
    var tally = new EventCounts();
    for (long seed = 1; seed <= SEEDS; seed++) {
      tally.addAll(Simulation.run(seed, _ -> {}).tally());
    }
    assertThat(Event.values())
        .allSatisfy(event -> assertThat(tally.of(event)).as("%s", event).isPositive());
  }

  @Test
  void aSeedReplays() {
    for (long seed = 1; seed <= 5; seed++) {
      assertThat(traceOf(seed)).isEqualTo(traceOf(seed));
    }
  }

  private static List<String> traceOf(long seed) {
    List<String> trace = new ArrayList<>();
    long fingerprint = Simulation.run(seed, trace::add).fingerprint();
    trace.add(Long.toHexString(fingerprint));
    return trace;
  }
}
