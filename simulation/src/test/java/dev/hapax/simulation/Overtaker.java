package dev.hapax.simulation;

import dev.hapax.cluster.upkeep.CollectionPolicy;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.recipe.ObjectName;
import java.time.Duration;

/** Runs a whole cycle while a message is held up. Chance alone lines that up too rarely, and it is what generations, condemnation and a copy's source check are for. */
final class Overtaker {
  private static final int CYCLES_PER_SPELL = 2;
  private static final CollectionPolicy WITHOUT_GRACE =
      new CollectionPolicy(Duration.ZERO, Duration.ofDays(1), 0, 0);

  private final Cast cast;
  private final Traffic traffic;
  private int cyclesLeft = CYCLES_PER_SPELL;

  Overtaker(Cast cast, Traffic traffic) {
    this.cast = cast;
    this.traffic = traffic;
  }

  void beforeRegistration() {
    if (cast.run.oneIn(25)) {
      overtake(() -> {});
    }
  }

  void beforeCommit(CatalogCommand command) {
    if (command.getPutObject().hasSource() && cast.run.oneIn(2)) {
      ObjectName source = command.getPutObject().getSource().getName();
      overtake(() ->
          cast.model.activeKeys().stream()
              .filter(key -> key.name().equals(source))
              .forEach(cast.writer::delete));
    } else if (cast.run.oneIn(25)) {
      overtake(() -> {});
    }
  }

  private void overtake(Runnable first) {
    if (cyclesLeft > 0 && !cast.operator.isCollectingOrScrubbing()) {
      cyclesLeft--;
      traffic.interpose(() -> {
        first.run();
        cast.operator.collect(WITHOUT_GRACE);
      });
    }
  }
}
