package dev.hapax.simulation;

import dev.hapax.protocol.jobs.Job;
import dev.hapax.upkeep.jobs.JobRunner;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The simulated cluster, its model, and the clients and checkers that act on them. */
final class Testbed {
  final Run run;
  final Deployment deployment;
  final Model model = new Model();
  final GracePeriodChecker grace;
  final CatalogChecker watch;
  final ContentPool pool;
  final Requests requests;
  final Reader reader;
  final Writer writer;
  final Operator operator;
  final FaultInjector faultInjector;

  private final List<CompletableFuture<?>> recoveries = new ArrayList<>();

  Testbed(Run run) {
    this.run = run;
    deployment = new Deployment(run);
    grace = new GracePeriodChecker(run, model);
    watch = new CatalogChecker(run, deployment, model, grace);
    pool = new ContentPool(run);
    requests = new Requests(run, deployment);
    reader = new Reader(run, requests, model, watch);
    writer = new Writer(run, requests);
    operator = new Operator(run, deployment, model, grace);
    faultInjector =
        new FaultInjector(
            run, deployment, () -> recoveries.add(run.scheduler.spawn("recovery", this::recover)));
  }

  /** Ends the faults and all that they left unfinished. From here on nothing has their excuse. */
  void quieten() {
    awaitRecoveries();
    faultInjector.calm();
    operator.cancelJobs();
    operator.finishRemovals();
    model.activeKeys().forEach(KeyHistory::settle);
    watch.compareAll();
    // Reading a checkpoint takes a job.
    deployment.onAnyNode(node ->
        node.jobs.runInTurn(
            new JobRunner.Work(
                Job.Kind.LIFECYCLE,
                0,
                progress ->
                    grace.check(new CheckpointCheck(run, model, node.checkpoints, progress).run())),
            () -> {}));
  }

  void awaitRecoveries() {
    faultInjector.cancelPowerCut();
    // Lets a power cut that has just been set off happen.
    run.scheduler.pause(Duration.ofSeconds(1));
    while (!recoveries.isEmpty()) {
      var _ = run.scheduler.await(recoveries.removeFirst());
    }
  }

  private List<KeyHistory> recover() {
    for (IngestNode node : List.copyOf(deployment.ingest)) {
      ExpectedRefusals.attempt(
          run,
          "announce " + node.process,
          () -> run.runIn(node.process, node.restorer::establishOrWait));
    }
    return reader.readAll();
  }
}
