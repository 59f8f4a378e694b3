package dev.hapax.simulation;

import dev.hapax.cluster.ShardLayout;
import dev.hapax.cluster.upkeep.CollectionPolicy;
import dev.hapax.dedup.shard.ShardTables;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.Zone;
import dev.hapax.protocol.jobs.Job;
import dev.hapax.protocol.jobs.JobCommand;
import dev.hapax.protocol.jobs.Layout;
import dev.hapax.protocol.shard.ShardCommand;
import dev.hapax.upkeep.jobs.JobRunner;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** Starts jobs, rotations and removals, and checks what they report. */
final class Operator {
  /** Keeps nothing that is not in the catalog now. */
  static final CollectionPolicy THOROUGH = new CollectionPolicy(Duration.ZERO, Duration.ZERO, 0, 0);

  static final int MAX_SHARDS = 8;

  private final Run run;
  private final Deployment deployment;
  private final Model model;
  private final GracePeriodChecker grace;
  private int jobsRunning;
  private int checkpointsRunning;

  Operator(Run run, Deployment deployment, Model model, GracePeriodChecker grace) {
    this.grace = grace;
    this.run = run;
    this.deployment = deployment;
    this.model = model;
  }

  /** Returns whether it was a job. */
  boolean doAnything() {
    int choice = run.random.nextInt(26);
    switch (choice) {
      case 0, 1 -> act("end an epoch", Event.EPOCH, this::endEpoch);
      case 2 -> rotateTenant(run.pick(model.activeAccounts()));
      case 3 ->
          act(
              "rotate a data key",
              Event.ZONE_ROTATION,
              node -> node.rotation.rotate(run.pick(model.zones)));
      case 4 -> removeSomeTenant();
      case 5 -> job(Event.ROOT_ROTATION, node -> node.rotation.rotateRoot());
      case 6, 7 -> reencrypt(run.pick(model.zones));
      case 8, 9 -> checkpoint();
      case 10, 11 -> scrub();
      case 12, 13 -> split();
      default -> collect(drawPolicy());
    }
    return choice >= 5;
  }

  /** As the schedule would, whatever job is running. */
  void dropSurplus() {
    ExpectedRefusals.attempt(
        run,
        "drop the surplus",
        () ->
            deployment.onAnyNode(node -> {
              for (int shard = 0; shard < node.surplus.shards(); shard++) {
                boolean hadSome = hasSurplus(shard);
                node.surplus.step(shard);
                run.tally.countIf(hadSome && !hasSurplus(shard), Event.SURPLUS_DROPPED);
              }
            }),
        this::isDueToASplit);
  }

  /** As the schedule or a job would, whatever else is running. */
  void destage() {
    if (run.oneIn(2)) {
      destageAll();
    } else {
      ExpectedRefusals.attempt(
          run,
          "destage",
          () ->
              deployment.onAnyNode(node -> node.catalog.partitions().forEach(node.destager::step)));
    }
  }

  void destageAll() {
    ExpectedRefusals.attempt(
        run, "destage all", () -> deployment.onAnyNode(node -> node.destager.drain(() -> {})));
  }

  private boolean hasSurplus(int shard) {
    return ShardTables.stats(deployment.shards.committed(shard)).getSurplusContainers() > 0;
  }

  /** A new cycle would be refused, or would wait for a checkpoint that may be destaging. */
  boolean isInTheWayOfACycle() {
    return jobsRunning > 0 || checkpointsRunning > 0;
  }

  void checkpoint() {
    checkpointsRunning++;
    job(Event.CHECKPOINT, node -> node.checkpointer.checkpoint())
        .ifPresent(job -> grace.noteCheckpoint(job.getId()));
    checkpointsRunning--;
  }

  /** Returns whether the cycle was finished. */
  boolean collect(CollectionPolicy policy) {
    Optional<Job> ended = job(Event.CYCLE, node -> node.collector.cycle(policy));
    grace.noteEndOfCycle(policy.grace());
    ended.ifPresent(job -> {
      run.tally.countIf(job.getFiguresOrDefault("rounds", 0) > 1, Event.SEVERAL_ROUNDS);
      run.tally.countIf(job.getFiguresOrDefault("bytesWritten", 0) > 0, Event.COMPACTION);
      run.tally.countIf(
          job.getFiguresOrDefault("damagedRecipes", 0) > 0, Event.CYCLE_PAST_DAMAGED_RECIPE);
    });
    return ended.isPresent();
  }

  /** As if the cluster had run for so long, on both of its clocks. */
  void letPass(Duration time) {
    run.scheduler.clock().jumpWallClock(time);
    grace.noteSkipped(time);
    deployment.onAnyNode(node ->
        node.stateClient.run(
            JobCommand.newBuilder()
                .setTick(
                    JobCommand.Tick.newBuilder()
                        .setSteadyMillis(node.catalog.clock().steadyMillis() + time.toMillis())
                        .setDateMillis(run.scheduler.clock().millis()))));
    deployment.ingest.forEach(node -> run.callIn(node.process, node.catalog.clock()::tick));
  }

  void scrub() {
    job(Event.SCRUB, node -> node.scrubber.scrub(0))
        .ifPresent(job ->
            Run.check(
                run.damaged
                    || job.getFiguresOrDefault("damagedObjects", 0)
                            + job.getFiguresOrDefault("damagedSegments", 0)
                        == 0,
                "a scrub found damage where there is none: %s",
                job.getFiguresMap()));
  }

  /** A job that is cancelled runs on until it next reports, so its successor overlaps it. */
  void cancelJobs() {
    ExpectedRefusals.attempt(
        run,
        "cancel all jobs",
        () ->
            deployment.onAnyNode(node ->
                node.stateClient.jobs().stream()
                    .filter(job -> job.getState() == Job.State.RUNNING)
                    .forEach(job ->
                        node.stateClient.run(JobCommand.newBuilder().setCancel(job.getId())))));
  }

  /** Goes on with one that a fault has cut short, or else starts one. */
  private void split() {
    Layout layout = layout();
    int count = ShardLayout.of(layout, run.setup.shards()).count();
    int to = layout.getNext() != 0 ? layout.getNext() : count * run.random.nextInt(2, 4);
    if (to <= MAX_SHARDS && job(Event.SPLIT, node -> node.splitter.splitInto(to)).isPresent()) {
      run.tally.countIf(layout().getCountsCount() > 2, Event.SECOND_SPLIT);
      // Two splits in one run are too rare by chance alone.
      if (run.oneIn(3)) {
        split();
      }
    }
  }

  /** As the schedule would. */
  void finishSplit() {
    if (layout().getNext() != 0) {
      split();
    }
  }

  private Layout layout() {
    return deployment
        .peek(0, CatalogQuery.newBuilder().setJobs(CatalogQuery.Totals.getDefaultInstance()))
        .getClusterState()
        .getLayout();
  }

  /** Two operators may ask for different counts, and a key's rotation has to wait for a split. */
  private boolean isDueToASplit(Refusal refusal) {
    return !layout().equals(Layout.getDefaultInstance())
        && (refusal.getMessage().contains("split")
            || refusal.getMessage().contains("a multiple of"));
  }

  void finishRemovals() {
    model.accounts.stream()
        .filter(account -> account.status == TenantModel.Status.BEING_REMOVED)
        .forEach(this::remove);
  }

  /** Also ends the holds and multipart uploads that were left behind. */
  void collectThoroughly() {
    letPass(Duration.ofDays(100));
    finishSplit();
    Run.check(collect(THOROUGH), "a cycle failed on a quiet cluster");
  }

  private CollectionPolicy drawPolicy() {
    Duration grace =
        run.pick(
            List.of(
                Duration.ZERO,
                Duration.ZERO,
                Duration.ZERO,
                run.setup.pace().multipliedBy(4),
                Duration.ofDays(1)));
    return new CollectionPolicy(grace, Duration.ofDays(1), run.pick(List.of(0, 30, 100)), 0);
  }

  private void endEpoch(IngestNode node) {
    ShardCommand.RotateEpoch.Builder rotate =
        ShardCommand.RotateEpoch.newBuilder().setZoneId(run.pick(model.zones).getId());
    node.shards.run(
        run.random.nextInt(run.setup.shards()), ShardCommand.newBuilder().setRotateEpoch(rotate));
  }

  private void rotateTenant(TenantModel account) {
    boolean done =
        ExpectedRefusals.attempt(
            run,
            "rotate the key of " + account.name(),
            () -> deployment.onAnyNode(node -> node.rotation.rotate(account.tenant)),
            _ -> !account.isActive());
    run.tally.countIf(done, Event.TENANT_ROTATION);
  }

  private void reencrypt(Zone zone) {
    if (act("rotate a data key", Event.ZONE_ROTATION, node -> node.rotation.rotate(zone))) {
      CollectionPolicy policy = drawPolicy();
      job(Event.REENCRYPTION, node -> node.rotation.reencrypt(zone, policy));
      grace.noteEndOfCycle(policy.grace());
    }
  }

  private void removeSomeTenant() {
    if (model.activeAccounts().size() > 1) {
      remove(run.pick(model.activeAccounts()));
    }
  }

  private void remove(TenantModel account) {
    account.status = TenantModel.Status.BEING_REMOVED;
    if (act(
        "remove " + account.name(),
        Event.TENANT_REMOVAL,
        node -> node.accounts.remove(account.tenant, CatalogCommand.Bypass.NO_LOCK))) {
      account.status = TenantModel.Status.REMOVED;
    }
  }

  private boolean act(String what, Event event, Consumer<IngestNode> work) {
    boolean done =
        ExpectedRefusals.attempt(run, what, () -> deployment.onAnyNode(work), this::isDueToASplit);
    run.tally.countIf(done, event);
    return done;
  }

  private Optional<Job> job(Event event, Function<IngestNode, JobRunner.Work> work) {
    List<Job> ended = new ArrayList<>();
    List<Job> started = new ArrayList<>();
    long overlaps = run.tally.of(Event.OVERLAPPING_JOBS);
    ExpectedRefusals.attempt(
        run,
        "job " + event,
        () ->
            deployment.onAnyNode(node -> {
              JobRunner.Started job = node.jobs.start(work.apply(node));
              started.add(job.job());
              if (isOnContainers(job.job())) {
                run.tally.countIf(jobsRunning++ > 0, Event.OVERLAPPING_JOBS);
              }
              ended.add(job.await());
            }),
        refusal -> isExplained(refusal, started, run.tally.of(Event.OVERLAPPING_JOBS) > overlaps));
    jobsRunning -= (int) started.stream().filter(Operator::isOnContainers).count();
    run.tally.add(event, ended.size());
    return ended.stream().findFirst();
  }

  private boolean isExplained(Refusal refusal, List<Job> started, boolean overlapped) {
    return isDueToASplit(refusal)
        || switch (refusal.reason()) {
          case BUSY -> started.isEmpty();
          // Damaged containers keep their old keys.
          case CONFLICT -> run.damaged;
          // After a takeover either job may remove what the other is reading.
          case DAMAGED, NOT_FOUND ->
              run.stormy && (overlapped || started.stream().anyMatch(this::wasGivenUp));
          default -> false;
        };
  }

  private boolean wasGivenUp(Job job) {

    return deployment
        .peek(0, CatalogQuery.newBuilder().setJobs(CatalogQuery.Totals.getDefaultInstance()))
        .getJobsList()
        .stream()
        .anyMatch(it ->
            it.getId() == job.getId()
                && (it.getError().contains("cancelled") || it.getError().contains("stopped")));
  }

  private static boolean isOnContainers(Job job) {
    return job.getKind() == Job.Kind.GC
        || job.getKind() == Job.Kind.SCRUB
        || job.getKind() == Job.Kind.REENCRYPT
        || job.getKind() == Job.Kind.SPLIT;
  }
}
