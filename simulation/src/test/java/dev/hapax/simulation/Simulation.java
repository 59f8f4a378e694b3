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
  record Outcome(EventCounts tally, long fingerprint) {}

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
  static void runScript(Consumer<Testbed> script) {
    run(
        1,
        _ -> {},
        testbed -> {
          Bootstrap.run(testbed);
          script.accept(testbed);
          return true;
        });
  }

  static Outcome run(long seed, Consumer<String> trace) {
    return run(seed, trace, Simulation::play);
  }

  static Outcome run(long seed, Consumer<String> trace, Predicate<Testbed> plot) {
    try (var scheduler = new Scheduler(seed)) {
      var run = new Run(scheduler, trace);
      run.note(run.setup.toString());
      var testbed = new Testbed(run);
      var containers = new ContainerChecker(run, testbed.deployment);
      CompletableFuture<Boolean> end = scheduler.spawn("plot", () -> plot.test(testbed));
      scheduler.runUntil(() -> {
        testbed.watch.afterStep();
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

  private static boolean play(Testbed testbed) {
    Bootstrap.run(testbed);
    for (int spellsLeft = testbed.run.oneIn(4) ? 2 : 1; spellsLeft > 0; spellsLeft--) {
      var traffic = new Traffic(testbed);
      traffic.start();
      if (testbed.run.oneIn(5)) {
        new DisasterScenario(testbed).strike(traffic);
        traffic = new Traffic(testbed);
        traffic.start();
      }
      traffic.awaitEnd();
      testbed.quieten();
      if (testbed.run.oneIn(4)) {
        new HeldCycleScenario(testbed).loseParent();
      } else if (testbed.run.oneIn(6)) {
        new HeldCycleScenario(testbed).destageLate();
      }
      if (testbed.run.oneIn(5)) {
        damage(testbed);
      }
      if (testbed.run.oneIn(4)) {
        deleteOnAQuietStore(testbed);
      }
    }
    new FinalChecks(testbed).run();
    return true;
  }

  /** Traffic has many checkpoints and cycles without grace, so it seldom tests that period. */
  private static void deleteOnAQuietStore(Testbed testbed) {
    Run run = testbed.run;
    var daily = new CollectionPolicy(Duration.ofDays(1), Duration.ofDays(1), 0, 0);
    testbed.operator.finishSplit();
    testbed.operator.checkpoint();
    testbed.operator.letPass(Duration.ofHours(run.random.nextInt(48)));
    testbed.writer.delete(run.pick(testbed.model.activeKeys()));
    for (int cycles = run.random.nextInt(1, 4); cycles > 0; cycles--) {
      testbed.operator.letPass(Duration.ofHours(run.random.nextInt(12)));
      if (run.oneIn(3)) {
        run.scheduler.clock().jumpWallClock(Duration.ofDays(30));
      }
      testbed.operator.collect(daily);
    }
    testbed.quieten();
  }

  private static void damage(Testbed testbed) {
    testbed.reader.readAll();
    var damage = new DamageScenario(testbed);
    damage.inflict();
    if (testbed.run.oneIn(3)) {
      var traffic = new Traffic(testbed);
      traffic.start();
      traffic.awaitEnd();
      testbed.quieten();
    }
    damage.repair();
  }
}
