package dev.hapax.simulation;

import dev.hapax.simulation.world.SimulatedProcess;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** Turns faults on and off, and injects those that hit a whole process or machine. */
final class FaultInjector {
  private final Run run;
  private final Deployment deployment;
  private final SimulatedProcess outside;
  private final Runnable afterCrash;

  /** The power fails before this many more changes to the disk; 0 for never. */
  private int changesUntilCut;

  FaultInjector(Run run, Deployment deployment, Runnable afterCrash) {
    this.run = run;
    this.deployment = deployment;
    this.afterCrash = afterCrash;
    outside = run.scheduler.currentProcess();
    deployment.disk.listen((_, _) -> beforeDiskChange());
  }

  void storm() {
    run.stormy = run.setup.faulty();
    deployment.logs().forEach(log -> log.faults().setAllRates(run.setup.logFaultRate()));
  }

  /** Returns once all that was held up has arrived. */
  void calm() {
    changesUntilCut = 0;
    deployment.logs().forEach(log -> log.faults().setAllRates(0));
    boolean wasStormy = run.stormy;
    run.stormy = false;
    // A container can stall before and after its write, and its record be delayed and repeated.
    run.scheduler.pause(wasStormy ? Run.LONGEST_DELAY.multipliedBy(5) : Duration.ofSeconds(1));
    run.note("calm");
  }

  void strike() {
    switch (run.random.nextInt(12)) {
      case 0, 1 -> jumpClock();
      case 2 -> restartEnclave("an ingest", run.pick(deployment.ingest).enclave);
      case 3 -> restartEnclave("the dedup", deployment.dedup.enclave);
      case 4 -> restartEnclave("the keymgr", deployment.keymgr.enclave);
      case 5 ->
          crash(
              Event.KILL,
              "an ingest node is killed",
              () -> deployment.restartIngest(run.random.nextInt(run.setup.ingestNodes())));
      case 6 -> crash(Event.KILL, "dedup is killed", deployment::restartDedup);
      case 7 -> crash(Event.KILL, "the catalog is killed", deployment.catalog::crash);
      case 8 -> crash(Event.KILL, "all are killed", deployment::restartAll);
      default -> changesUntilCut = run.random.nextInt(1, 40);
    }
  }

  void cancelPowerCut() {
    changesUntilCut = 0;
  }

  private void jumpClock() {
    Duration jump = Duration.ofHours(run.oneIn(2) ? 48 : -48);
    run.note("the clock jumps " + jump);
    run.tally.count(Event.CLOCK_JUMP);
    run.scheduler.clock().jumpWallClock(jump);
  }

  private void restartEnclave(String which, RestartableEnclave enclave) {
    run.note(which + " enclave restarts");
    run.tally.count(Event.ENCLAVE_RESTART);
    enclave.restart();
  }

  private void crash(Event event, String what, Runnable crash) {
    run.note(what);
    run.tally.count(event);
    crash.run();
    afterCrash.run();
  }

  private void beforeDiskChange() {
    if (deployment.isBooting()) {
      return;
    }
    if (changesUntilCut > 0 && --changesUntilCut == 0) {
      outside.start(
          "power cut", () -> crash(Event.POWER_CUT, "the power fails", deployment::cutPower));
      new CompletableFuture<Void>().join();
    }
    run.scheduler.yieldNow();
  }
}
