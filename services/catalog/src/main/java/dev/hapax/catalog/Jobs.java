package dev.hapax.catalog;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.State;
import dev.hapax.messaging.state.StateView;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Enums;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.CatalogReply;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.jobs.Clock;
import dev.hapax.protocol.jobs.ClusterState;
import dev.hapax.protocol.jobs.DamagedObjects;
import dev.hapax.protocol.jobs.Exemption;
import dev.hapax.protocol.jobs.Job;
import dev.hapax.protocol.jobs.JobCommand;
import dev.hapax.protocol.jobs.Layout;
import dev.hapax.protocol.jobs.Node;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * The cluster's jobs and the cluster state. Jobs that would conflict run one at a time. Safety does
 * not rest on that: generations and snapshots fence a job that was wrongly presumed dead.
 */
final class Jobs {
  private static final int KEPT_OF_EACH_KIND = 10;
  private static final Duration HEARTBEAT_TIMEOUT = Duration.ofMinutes(3);
  private static final Set<Job.Kind> ON_CONTAINERS =
      Set.of(Job.Kind.GC, Job.Kind.SCRUB, Job.Kind.REENCRYPT, Job.Kind.SPLIT);

  private final State state;
  private final Purges purges;

  Jobs(State state, Purges purges) {
    this.state = state;
    this.purges = purges;
  }

  static boolean isEarlierRun(Node other, Node current) {
    return other.getName().equals(current.getName()) && !other.getRun().equals(current.getRun());
  }

  /** Returns the jobs, oldest first. */
  static List<Job> all(StateView state) {
    return List.copyOf(
        CatalogTables.JOBS
            .page(state, ByteString.EMPTY, ByteString.EMPTY, Integer.MAX_VALUE)
            .values());
  }

  CatalogReply.Builder run(JobCommand command) {
    CatalogReply.Builder reply = CatalogReply.newBuilder();
    switch (command.getCommandCase()) {
      case START -> reply.setJob(start(command.getStart()));
      case UPDATE -> reply.setJob(update(command.getUpdate()));
      case CANCEL -> reply.setJob(fail(running(command.getCancel()), "it was cancelled"));
      case DRAW_NUMBER -> reply.setNumber(nextNumber());
      case NODE_STARTED ->
          failDeadJobs(job -> isEarlierRun(job.getNode(), command.getNodeStarted()));
      case ESTABLISH ->
          change(it ->
              it.getEstablishedMillis() == 0
                  ? it.setEstablishedMillis(command.getEstablish())
                  : it);
      case COLLECTION_ON ->
          change(it ->
              it.setOffSince(it.getCollectionOff() ? it.getOffSince() : it.getLastNumber())
                  .setCollectionOff(!command.getCollectionOn()));
      case NOTE_REMOVAL -> change(it -> it.setRemovals(it.getRemovals() + 1));
      case NOTE_ERASED ->
          change(it ->
              it.setRemovalsErased(Math.max(it.getRemovalsErased(), command.getNoteErased())));
      case REPORT -> reply.setCount(report(command.getReport()));
      case RESTORE -> noteRestore(command.getRestore());
      case CHANGE_LAYOUT -> changeLayout(command.getChangeLayout());
      case NOTE_SIZE -> SizeHistory.note(state, command.getNoteSize());
      case TICK -> reply.setClusterState(tick(command.getTick()));
      case EXEMPT -> reply.setClusterState(exempt(command.getExempt()));
      case COMMAND_NOT_SET -> throw new Refusal(Reason.NOT_IMPLEMENTED, "unknown job command");
    }
    return reply;
  }

  private Job start(Job asked) {
    requireAllowed(asked.getKind());
    failDeadJobs(job ->
        conflict(job, asked)
            && (isEarlierRun(job.getNode(), asked.getNode())
                || millisSinceUpdate(job, asked) > HEARTBEAT_TIMEOUT.toMillis()));
    for (Job other : all(state)) {
      if (other.getState() == Job.State.RUNNING && conflict(other, asked)) {
        throw new Refusal(
            Reason.BUSY,
            "job %d (%s) is running".formatted(other.getId(), Enums.dashed(other.getKind())));
      }
    }
    List<Job> sameKind =
        all(state).stream().filter(job -> job.getKind() == asked.getKind()).toList();
    if (sameKind.size() >= KEPT_OF_EACH_KIND) {
      CatalogTables.JOBS.delete(state, Bytes.of(sameKind.getFirst().getId()));
    }
    Job job =
        save(
            asked.toBuilder()
                .setId(nextNumber())
                .setUpdatedMillis(asked.getStartedMillis())
                .setSteadyMillis(steadyMillis())
                .build());
    if (job.getKind() == Job.Kind.SCRUB) {
      purges.purge(
          CatalogTables.DAMAGED.keyOf(
              Bytes.of(CatalogTables.clusterState(state).getReportingScrub())));
      change(it -> it.setReportingScrub(job.getId()));
    }
    return job;
  }

  /** Nodes may disagree on the date, so dates are used only until the cluster's clock starts. */
  private long millisSinceUpdate(Job job, Job asked) {
    return job.getSteadyMillis() == 0
        ? Math.abs(asked.getStartedMillis() - job.getUpdatedMillis())
        : steadyMillis() - job.getSteadyMillis();
  }

  private long steadyMillis() {
    Clock clock = CatalogTables.clusterState(state).getClock();
    return clock.getPeriodStartMillis() == 0 ? 0 : clock.getSteadyMillis();
  }

  private Job update(Job job) {
    running(job.getId());
    if (job.getState() == Job.State.RUNNING) {
      requireCollectionOnFor(job.getKind());
    }
    return save(job.toBuilder().setSteadyMillis(steadyMillis()).build());
  }

  private void requireAllowed(Job.Kind kind) {
    boolean established = CatalogTables.clusterState(state).getEstablishedMillis() != 0;
    if (kind == Job.Kind.RESTORE && established) {
      throw new Refusal(
          Reason.CONFLICT,
          "this cluster has its catalog; only one that was started on a blob store alone can be restored");
    }
    if (kind != Job.Kind.RESTORE && !established) {
      throw new Refusal(
          Reason.NOT_READY, "the cluster is starting, or waits for hapax admin restore");
    }
    int splittingTo = CatalogTables.clusterState(state).getLayout().getNext();
    if (splittingTo != 0 && kind != Job.Kind.SPLIT && ON_CONTAINERS.contains(kind)) {
      throw new Refusal(
          Reason.BUSY, "the split into " + splittingTo + " shards has to finish first");
    }
    requireCollectionOnFor(kind);
  }

  private void changeLayout(JobCommand.ChangeLayout command) {
    Layout now = CatalogTables.clusterState(state).getLayout();
    if (!now.equals(command.getFrom()) && !now.equals(command.getTo())) {
      throw new Refusal(Reason.CONFLICT, "another job has taken the split further");
    }
    change(it -> it.setLayout(command.getTo()));
  }

  private void requireCollectionOnFor(Job.Kind kind) {
    if (Set.of(Job.Kind.GC, Job.Kind.REENCRYPT, Job.Kind.LIFECYCLE, Job.Kind.SPLIT).contains(kind)
        && CatalogTables.clusterState(state).getCollectionOff()) {
      throw new Refusal(
          Reason.CONFLICT,
          "collection is off, as it is after a restore; turn it on with hapax admin collection on");
    }
  }

  /** The clock waits until the cluster serves, since a restore sets it. */
  private ClusterState tick(JobCommand.Tick tick) {
    return change(
        it -> it.getEstablishedMillis() == 0 ? it : it.setClock(Clocks.after(it.getClock(), tick)));
  }

  /** No shard has opened a generation above the last number, so no segment is of a later one. */
  private ClusterState exempt(JobCommand.Exempt command) {
    ClusterState clusterState = CatalogTables.clusterState(state);
    List<Exemption> exemptions =
        command.getExemptionsList().stream()
            .map(asked ->
                asked.toBuilder()
                    .setGeneration(
                        clusterState.getExemptionsList().stream()
                            .filter(known -> covers(known, asked))
                            .mapToLong(Exemption::getGeneration)
                            .findFirst()
                            .orElse(clusterState.getLastNumber()))
                    .build())
            .toList();
    // An exemption that ends may have kept chunks of a removed tenant.
    boolean oneEnds = !zonesOf(exemptions).containsAll(zonesOf(clusterState.getExemptionsList()));
    return change(it ->
        it.clearExemptions()
            .addAllExemptions(exemptions)
            .setRemovalsErased(oneEnds ? 0 : it.getRemovalsErased()));
  }

  private static boolean covers(Exemption known, Exemption asked) {
    return known.getZoneId().equals(asked.getZoneId())
        && Set.copyOf(known.getCausesList()).containsAll(asked.getCausesList());
  }

  private static Set<ByteString> zonesOf(List<Exemption> exemptions) {
    return exemptions.stream().map(Exemption::getZoneId).collect(Collectors.toSet());
  }

  /** Returns how many of the objects the scrub had not counted yet. */
  private int report(JobCommand.Report report) {
    boolean byScrub = report.getScrub() != 0;
    if (byScrub) {
      running(report.getScrub());
    }
    ByteString list = Bytes.of(CatalogTables.clusterState(state).getReportingScrub());
    int added = 0;
    for (DamagedObjects.Entry object : report.getObjects().getEntriesList()) {
      ByteString key =
          list.concat(
              CatalogTables.text(
                  String.join(
                      "\0",
                      object.getTenant(),
                      object.getBucket(),
                      object.getKey(),
                      object.getVersionId())));
      DamagedObjects.Entry known =
          CatalogTables.DAMAGED.find(state, key).orElse(DamagedObjects.Entry.getDefaultInstance());
      added += known.getCounted() ? 0 : 1;
      DamagedObjects.Entry.Builder entry =
          object.toBuilder().setCounted(byScrub || known.getCounted());
      CatalogTables.DAMAGED.put(
          state,
          key,
          (object.getBlobsCount() == 0 ? entry.addAllBlobs(known.getBlobsList()) : entry).build());
    }
    return added;
  }

  /** Turns collection off, since the original cluster may still be using the same blob store. */
  private void noteRestore(JobCommand.Restore restore) {
    ClusterState clusterState = CatalogTables.clusterState(state);
    requireAllowed(Job.Kind.RESTORE);
    if (clusterState.getRestoredFrom() != 0
        && clusterState.getRestoredFrom() != restore.getCheckpoint()) {
      throw new Refusal(
          Reason.CONFLICT,
          "a restore from checkpoint "
              + clusterState.getRestoredFrom()
              + " has begun; finish it, or start again on empty topics");
    }
    change(it ->
        it.setRestoredFrom(restore.getCheckpoint())
            .setLastNumber(Math.max(it.getLastNumber(), restore.getLastNumber()))
            .setInheritedUpTo(restore.getLastNumber())
            .setOffSince(restore.getLastNumber())
            .setClock(Clock.newBuilder().setSteadyMillis(restore.getSteadyMillis()))
            .setCollectionOff(true));
  }

  private Job running(long id) {
    Job job =
        CatalogTables.JOBS
            .find(state, Bytes.of(id))
            .orElseThrow(() -> new Refusal(Reason.NOT_FOUND, "there is no job " + id));
    if (job.getState() != Job.State.RUNNING) {
      throw new Refusal(
          Reason.CONFLICT,
          "job " + id + " has ended" + (job.getError().isEmpty() ? "" : ": " + job.getError()));
    }
    return job;
  }

  private void failDeadJobs(Predicate<Job> isDead) {
    all(state).stream()
        .filter(job -> job.getState() == Job.State.RUNNING && isDead.test(job))
        .forEach(job -> fail(job, "the server that ran it stopped"));
  }

  private Job fail(Job job, String why) {
    return save(job.toBuilder().setState(Job.State.FAILED).setError(why).build());
  }

  private Job save(Job job) {
    CatalogTables.JOBS.put(state, Bytes.of(job.getId()), job);
    return job;
  }

  private long nextNumber() {
    return change(it -> it.setLastNumber(it.getLastNumber() + 1)).getLastNumber();
  }

  private ClusterState change(UnaryOperator<ClusterState.Builder> change) {
    ClusterState clusterState = change.apply(CatalogTables.clusterState(state).toBuilder()).build();
    CatalogTables.CLUSTER_STATE.put(state, ByteString.EMPTY, clusterState);
    return clusterState;
  }

  private static boolean conflict(Job one, Job other) {
    return one.getKind() == other.getKind()
        || (ON_CONTAINERS.contains(one.getKind()) && ON_CONTAINERS.contains(other.getKind()));
  }
}
