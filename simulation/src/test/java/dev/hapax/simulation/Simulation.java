package dev.hapax.simulation;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import dev.hapax.chunking.Packing;
import dev.hapax.cluster.upkeep.CollectionPolicy;
import dev.hapax.simulation.world.Scheduler;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.slf4j.LoggerFactory;

/** One seed's run of the real services against the model. */
public final class Simulation {
  /** Two runs of a seed have the same fingerprint. */
  record Outcome(Tally tally, long fingerprint) {}

  static {
    // Faults make the services log a great deal.
    ((Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME)).setLevel(Level.OFF);
    CheapSignatures.install();
    // Loading zstd names a file at random. In a first run, that would shift all the seed's keys.
    var _ = Packing.pack(new byte[1]);
  }

  private Simulation() {}

  /** Throws an AssertionError if the seed fails. */
  public static void check(long seed) {
    var _ = run(seed, _ -> {});
  }

  /** Runs the script on a new cluster, without faults. */
  static void runScript(Consumer<Cast> script) {
    run(
        1,
        _ -> {},
        cast -> {
          Founding.found(cast);
          script.accept(cast);
          return true;
        });
  }

  static Outcome run(long seed, Consumer<String> trace) {
    return run(seed, trace, Simulation::play);
  }

  static Outcome run(long seed, Consumer<String> trace, Predicate<Cast> plot) {
    try (var scheduler = new Scheduler(seed)) {
      var run = new Run(scheduler, trace);
      run.note(run.setup.toString());
      var cast = new Cast(run);
      var containers = new ContainerWatch(run, cast.deployment);
      CompletableFuture<Boolean> end = scheduler.spawn("plot", () -> plot.test(cast));
      scheduler.runUntil(() -> {
        cast.watch.afterStep();
        containers.afterStep();
        return end.isDone();
      });
      var _ = scheduler.await(end);
      return new Outcome(run.tally, scheduler.fingerprint());
    } catch (AssertionError | RuntimeException failure) {
      throw new AssertionError(
          "%s%nReplay it with: bin/soak simulate --seed %d".formatted(failure, seed), failure);
    }
  }

  private static boolean play(Cast cast) {
    Founding.found(cast);
    for (int spellsLeft = cast.run.oneIn(4) ? 2 : 1; spellsLeft > 0; spellsLeft--) {
      var traffic = new Traffic(cast);
      traffic.start();
      if (cast.run.oneIn(5)) {
        new Disaster(cast).strike(traffic);
        traffic = new Traffic(cast);
        traffic.start();
      }
      traffic.awaitEnd();
      cast.quieten();
      if (cast.run.oneIn(5)) {
        damage(cast);
      }
      if (cast.run.oneIn(4)) {
        deleteOnAQuietStore(cast);
      }
    }
    new FinalChecks(cast).run();
    return true;
  }

  /** Traffic has many checkpoints and cycles without grace, so it seldom tests that period. */
  private static void deleteOnAQuietStore(Cast cast) {
    Run run = cast.run;
    var daily = new CollectionPolicy(Duration.ofDays(1), Duration.ofDays(1), 0, 0);
    cast.operator.finishSplit();
    cast.operator.checkpoint();
    cast.operator.letPass(Duration.ofHours(run.random.nextInt(48)));
    cast.writer.delete(run.pick(cast.model.activeKeys()));
    for (int cycles = run.random.nextInt(1, 4); cycles > 0; cycles--) {
      cast.operator.letPass(Duration.ofHours(run.random.nextInt(12)));
      if (run.oneIn(3)) {
        run.scheduler.clock().jumpWallClock(Duration.ofDays(30));
      }
      cast.operator.collect(daily);
    }
    cast.quieten();
  }

  private static void damage(Cast cast) {
    cast.reader.readAll();
    var damage = new Damage(cast);
    damage.inflict();
    if (cast.run.oneIn(3)) {
      var traffic = new Traffic(cast);
      traffic.start();
      traffic.awaitEnd();
      cast.quieten();
    }
    damage.repair();
  }
}
