package dev.hapax.simulation;

import dev.hapax.protocol.catalog.Checkpoint;
import dev.hapax.protocol.jobs.ClusterState;
import dev.hapax.protocol.jobs.JobCommand;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Loses the logs and all state in the middle of traffic, and restores from the blob store. */
final class Disaster {
  private final Cast cast;
  private final Run run;
  private final Deployment deployment;

  Disaster(Cast cast) {
    this.cast = cast;
    run = cast.run;
    deployment = cast.deployment;
  }

  void strike(Traffic traffic) {
    run.pauseUpTo(run.setup.pace().multipliedBy(8));
    traffic.stop();
    run.note("disaster");
    run.stormy = true;
    run.lost = true;
    deployment.loseAllButBlobsAndKeys();
    traffic.awaitEnd();
    cast.awaitRecoveries();
    cast.weather.calm();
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

    cast.model.revertTo(expected);
    cast.grace.noteRestore();
    run.lost = false;
    cast.watch.compareAll();
    cast.operator.finishRemovals();
    cast.model.accounts.stream()
        .filter(account -> !account.isActive())
        .forEach(account -> cast.reader.read(account.spare));
    cast.reader.readAll();
    deployment.onAnyNode(
        node -> node.stateClient.run(JobCommand.newBuilder().setCollectionOn(true)));
  }

  private void restoreInStorm(Optional<Long> asked) {
    cast.weather.storm();
    CompletableFuture<Boolean> attempt =
        run.scheduler.spawn(
            "restore", () -> Excuses.attempt(run, "restore", () -> restoreFrom(asked)));
    if (run.oneIn(2)) {
      run.pauseUpTo(Duration.ofMillis(150));
      run.note("the power fails");
      deployment.cutPower();
    }
    var _ = run.scheduler.await(attempt);
    cast.weather.calm();
    cast.operator.cancelJobs();
  }

  private void restoreFrom(Optional<Long> asked) {
    deployment.onAnyNode(node -> node.jobs.start(node.restorer.restore(asked)).await());
  }
}
