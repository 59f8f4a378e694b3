package dev.hapax.simulation;

import dev.hapax.protocol.catalog.Checkpoint;
import dev.hapax.protocol.jobs.ClusterState;
import dev.hapax.protocol.jobs.JobCommand;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Loses the logs and all state in the middle of traffic, and restores from the blob store. */
final class DisasterScenario {
  private final Testbed testbed;
  private final Run run;
  private final Deployment deployment;

  DisasterScenario(Testbed testbed) {
    this.testbed = testbed;
    run = testbed.run;
    deployment = testbed.deployment;
  }

  void strike(Traffic traffic) {
    run.pauseUpTo(run.setup.pace().multipliedBy(8));
    traffic.stop();
    run.note("disaster");
    run.stormy = true;
    run.lost = true;
    deployment.loseAllButBlobsAndKeys();
    traffic.awaitEnd();
    testbed.awaitRecoveries();
    testbed.faultInjector.calm();
    restore();
  }

  private void restore() {
    Run.check(
        !deployment.askAnyNode(node -> node.restorer.establishOrWait()),
        "an empty catalog serves beside a full blob store");
    List<Checkpoint> usable = deployment.askAnyNode(node -> node.checkpoints.usable());
    Run.check(!usable.isEmpty(), "no checkpoint is usable");
    Optional<Long> asked =
        run.oneIn(2) ? Optional.empty() : Optional.of(run.pick(usable).getNumber());
    long expected = asked.orElse(usable.getFirst().getNumber());
    run.note("restore " + expected + " of " + usable.stream().map(Checkpoint::getNumber).toList());
    if (run.setup.faulty()) {
      restoreInStorm(asked);
    }
    if (!deployment.askAnyNode(node -> node.restorer.isEstablished())) {
      restoreFrom(asked);
    }
    ClusterState clusterState = deployment.askAnyNode(node -> node.stateClient.read());
    Run.check(
        clusterState.getRestoredFrom() == expected && clusterState.getCollectionOff(),
        "after a restore from %d the ledger is %s",
        expected,
        clusterState);
    run.tally.count(Event.RESTORE);
    run.tally.countIf(clusterState.hasLayout(), Event.RESTORE_AFTER_SPLIT);
    run.tally.countIf(expected != usable.getFirst().getNumber(), Event.RESTORE_OF_OLDER);

    testbed.model.revertTo(expected);
    testbed.grace.noteRestore();
    run.lost = false;
    testbed.watch.compareAll();
    testbed.operator.finishRemovals();
    testbed.model.accounts.stream()
        .filter(account -> !account.isActive())
        .forEach(account -> testbed.reader.read(account.spare));
    testbed.reader.readAll();
    deployment.onAnyNode(
        node -> node.stateClient.run(JobCommand.newBuilder().setCollectionOn(true)));
  }

  private void restoreInStorm(Optional<Long> asked) {
    testbed.faultInjector.storm();
    CompletableFuture<Boolean> attempt =
        run.scheduler.spawn(
            "restore", () -> ExpectedRefusals.attempt(run, "restore", () -> restoreFrom(asked)));
    if (run.oneIn(2)) {
      run.pauseUpTo(Duration.ofMillis(150));
      run.note("the power fails");
      deployment.cutPower();
    }
    var _ = run.scheduler.await(attempt);
    testbed.faultInjector.calm();
    testbed.operator.cancelJobs();
  }

  private void restoreFrom(Optional<Long> asked) {
    deployment.onAnyNode(node -> node.jobs.start(node.restorer.restore(asked)).await());
  }
}
