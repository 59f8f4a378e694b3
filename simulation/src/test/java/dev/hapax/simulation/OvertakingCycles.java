package dev.hapax.simulation;

import dev.hapax.cluster.upkeep.CollectionPolicy;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.recipe.ObjectName;
import java.time.Duration;

/**
 * Runs a whole cycle while a message is held up. Chance alone lines that up too rarely, and it is
 * what generations, condemnation and a copy's source check are for.
 */
final class OvertakingCycles {
  private static final int CYCLES_PER_SPELL = 2;
  private static final CollectionPolicy WITHOUT_GRACE =
      new CollectionPolicy(Duration.ZERO, Duration.ofDays(1), 0, 0);

  private final Testbed testbed;
  private final Traffic traffic;
  private int cyclesLeft = CYCLES_PER_SPELL;

  OvertakingCycles(Testbed testbed, Traffic traffic) {
    this.testbed = testbed;
    this.traffic = traffic;
  }

  void beforeRegistration() {
    if (testbed.run.oneIn(25)) {
      overtake(() -> {});
    }
  }

  void beforeCommit(CatalogCommand command) {
    if (command.getPutObject().hasSource() && testbed.run.oneIn(2)) {
      ObjectName source = command.getPutObject().getSource().getName();
      overtake(() ->
          testbed.model.activeKeys().stream()
              .filter(key -> key.name().equals(source))
              .forEach(testbed.writer::delete));
    } else if (testbed.run.oneIn(command.hasDestage() ? 4 : 25)) {
      overtake(() -> {});
    }
  }

  private void overtake(Runnable first) {
    if (cyclesLeft > 0 && !testbed.operator.isInTheWayOfACycle()) {
      cyclesLeft--;
      traffic.interpose(() -> {
        first.run();
        testbed.operator.collect(WITHOUT_GRACE);
      });
    }
  }
}
