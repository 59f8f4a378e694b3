package dev.hapax.standalone.simulation;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The cluster, its model and everybody who acts on the two. */
final class Cast {
  final Run run;
  final Deployment deployment;
  final Model model = new Model();
  final CatalogWatch watch;
  final ContentPool pool;
  final Requests requests;
  final Reader reader;
  final Writer writer;
  final Operator operator;
  final Weather weather;

  private final List<CompletableFuture<?>> recoveries = new ArrayList<>();

  Cast(Run run) {
    this.run = run;
    deployment = new Deployment(run);
    watch = new CatalogWatch(run, deployment, model);
    pool = new ContentPool(run);
    requests = new Requests(run, deployment);
    reader = new Reader(run, requests, model, watch);
    writer = new Writer(run, requests);
    operator = new Operator(run, deployment, model);
    weather =
        new Weather(
            run, deployment, () -> recoveries.add(run.scheduler.spawn("recovery", this::recover)));
  }

  /** Ends the faults and all that they left unfinished. From here on nothing has their excuse. */
  void quieten() {
    awaitRecoveries();
    weather.calm();
    operator.cancelJobs();
    operator.finishRemovals();
    model.activeKeys().forEach(KeyHistory::settle);
    watch.compareAll();
    deployment.onAnyNode(node -> new CheckpointCheck(model, node.checkpoints).run());
  }

  void awaitRecoveries() {
    weather.cancelPowerCut();
    // Lets a power cut that has just been set off happen.
    run.scheduler.pause(Duration.ofSeconds(1));
    while (!recoveries.isEmpty()) {
      var _ = run.scheduler.await(recoveries.removeFirst());
    }
  }

  private List<KeyHistory> recover() {
    for (IngestNode node : List.copyOf(deployment.ingest)) {
      Excuses.attempt(
          run,
          "announce " + node.process,
          () -> run.runIn(node.process, node.restorer::establishOrWait));
    }
    return reader.readAll();
  }
}
