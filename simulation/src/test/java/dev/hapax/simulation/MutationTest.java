package dev.hapax.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Takes out one safeguard at a time. One of the seeds that pass with it must then fail. */
@Tag("slow")
@EnabledIfSystemProperty(
    named = "hapax.slow",
    matches = "true",
    disabledReason = "SKIPPED: bin/check --all runs it")
class MutationTest {
  @ParameterizedTest
  @EnumSource
  void someSeedCatchesTheLossOf(Mutation mutation, @TempDir Path folder) throws Exception {
    var mutant = new Mutant(mutation.edits, folder);
    for (long seed = 1; seed <= SimulationTest.SEEDS; seed++) {
      Optional<AssertionError> failure = mutant.failureOf(seed);
      if (failure.isPresent()) {
        Simulation.check(seed);
        System.out.printf(
            "%s: %s%n", mutation, failure.get().getMessage().lines().findFirst().orElseThrow());
        return;
      }
    }
    throw new AssertionError("no seed fails without " + mutation);
  }

  @Test
  void loadingTheClassesAgainFailsNothing(@TempDir Path folder) throws Exception {
    var unchanged = new Mutant(List.of(), folder);
    for (long seed = 1; seed <= 3; seed++) {
      assertThat(unchanged.failureOf(seed)).isEmpty();
    }
  }
}
