package dev.hapax.ingest.front.rest.admin;

import com.google.protobuf.ByteString;
import dev.hapax.api.JobApi;
import dev.hapax.api.Param;
import dev.hapax.cluster.Cluster;
import dev.hapax.cluster.damage.Damage;
import dev.hapax.cluster.damage.Repairer;
import dev.hapax.cluster.upkeep.CollectionPolicy;
import dev.hapax.cluster.upkeep.JobRequest;
import dev.hapax.cluster.upkeep.Upkeep;
import dev.hapax.cluster.upkeep.UpkeepSettings;
import dev.hapax.ingest.front.rest.RestRequest;
import dev.hapax.ingest.front.rest.Router;
import dev.hapax.ingest.operations.access.Accounts;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Enums;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.Zone;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.jobs.DamagedObjects;
import dev.hapax.protocol.jobs.Job;
import dev.hapax.protocol.jobs.JobCommand;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Starts the jobs of upkeep, and shows what they have done and found. */
public record JobRoutes(Upkeep upkeep, UpkeepSettings settings, Cluster cluster, Accounts accounts)
    implements Router.Routes {
  private static final long SLOWEST_BYTES_PER_SECOND = 64 * 1024;

  /** A figure whose name ends so is shown as a time, without the suffix. */
  private static final String TIME_SUFFIX = "Millis";

  @Override
  public void addTo(Router router) {
    router.json(JobApi.COLLECT, it -> start(it, new JobRequest.Collect(policyOf(it.body()))));
    router.json(JobApi.REENCRYPT, this::reencrypt);
    router.json(JobApi.SCRUB, it -> start(it, new JobRequest.Scrub(rateOf(it.body()))));
    router.json(JobApi.LIFECYCLE, it -> start(it, new JobRequest.ApplyLifecycle()));
    router.json(JobApi.CHECKPOINT, it -> start(it, new JobRequest.WriteCheckpoint()));
    router.json(JobApi.RESTORE, it -> start(it, new JobRequest.Restore(it.body().checkpoint())));
    router.json(JobApi.ROTATE_ROOT, it -> start(it, new JobRequest.RotateRootKey()));
    router.json(JobApi.SPLIT, it -> start(it, new JobRequest.Split(it.body().shards())));
    router.json(JobApi.JOBS, _ -> jobs());
    router.json(JobApi.JOB, it -> withDamage(find(it)));
    router.json(JobApi.CANCEL_JOB, this::cancel);
    router.json(JobApi.COLLECTION, _ -> collection());
    router.json(JobApi.SWITCH_COLLECTION, this::switchCollection);
    router.json(JobApi.DAMAGED, this::damaged);
    router.json(JobApi.CHECKPOINTS, _ -> checkpoints());
  }

  /** With {@code wait}, the request also waits for a job that is in the way. */
  private JobApi.Job start(RestRequest<?> request, JobRequest work) {
    if (request.flag(Param.WAIT)) {
      request.setStatus(200);
      return withDamage(upkeep.run(work));
    }
    Job job = upkeep.start(work);
    request.exchange().setHeader("Location", JobApi.JOB.at(job.getId()).target());
    return withDamage(job);
  }

  private JobApi.Job reencrypt(RestRequest<JobApi.Cycle> request) {
    Zone zone = accounts.zone(request.get(Param.ZONE));
    return start(request, new JobRequest.Reencrypt(zone, policyOf(request.body())));
  }

  private CollectionPolicy policyOf(JobApi.Cycle cycle) {
    CollectionPolicy defaults = settings.policy();
    return new CollectionPolicy(
        cycle.graceSeconds().map(Duration::ofSeconds).orElse(defaults.grace()),
        cycle.abandonedSeconds().map(Duration::ofSeconds).orElse(defaults.abandoned()),
        cycle.maxGarbagePercent().map(Math::toIntExact).orElse(defaults.maxGarbagePercent()),
        rateOf(cycle.rate()));
  }

  private long rateOf(JobApi.Rate asked) {
    long rate = asked.bytesPerSecond().orElse(settings.policy().bytesPerSecond());
    Refusal.require(
        rate == 0 || rate >= SLOWEST_BYTES_PER_SECOND,
        "bytesPerSecond is 0 for no limit, or at least " + SLOWEST_BYTES_PER_SECOND);
    return rate;
  }

  private JobApi.JobList jobs() {
    List<Job> newestFirst = cluster.state().jobs().reversed();
    return new JobApi.JobList(
        newestFirst.stream().map(it -> describe(it, Optional.empty())).toList());
  }

  private Job find(RestRequest<Void> request) {
    String id = request.get(Param.JOB);
    String missing = "there is no such job; the last ten of each kind are kept";
    return cluster.state().jobs().stream()
        .filter(job -> Long.toString(job.getId()).equals(id))
        .findFirst()
        .orElseThrow(() -> new Refusal(Reason.NOT_FOUND, missing));
  }

  private JobApi.Job cancel(RestRequest<Void> request) {
    JobCommand.Builder cancel = JobCommand.newBuilder().setCancel(find(request).getId());
    return describe(cluster.state().run(cancel).getJob(), Optional.empty());
  }

  private JobApi.Switch collection() {
    return new JobApi.Switch(!cluster.state().read().getCollectionOff());
  }

  private JobApi.Switch switchCollection(RestRequest<JobApi.Switch> request) {
    cluster.state().run(JobCommand.newBuilder().setCollectionOn(request.body().enabled()));
    return collection();
  }

  private JobApi.DamagePage damaged(RestRequest<Void> request) {
    String after = request.get(Param.AFTER);
    Refusal.require(
        after.length() % 2 == 0 && after.chars().allMatch(HexFormat::isHexDigit),
        "after must be the next of the page before");
    DamagedObjects page = cluster.state().damaged(ByteString.fromHex(after));
    // The blobs are listed apart, since compaction finds damage without knowing whose it is.
    List<String> blobs =
        Damage.blobsOf(new Repairer(cluster.shards()).knownDamage(), Limits.MAX_LIST_ENTRIES);
    return new JobApi.DamagePage(objectsOf(page), nextOf(page), blobs);
  }

  private JobApi.CheckpointList checkpoints() {
    return new JobApi.CheckpointList(
        upkeep.checkpoints().stream()
            .map(it ->
                new JobApi.Checkpoint(it.getNumber(), Instant.ofEpochMilli(it.getTakenMillis())))
            .toList());
  }

  /** Describes a job. The last scrub comes with the first page of the damage that it found. */
  private JobApi.Job withDamage(Job job) {
    boolean reports =
        job.getKind() == Job.Kind.SCRUB
            && cluster.state().read().getReportingScrub() == job.getId();
    return describe(
        job, reports ? Optional.of(cluster.state().damaged(ByteString.EMPTY)) : Optional.empty());
  }

  private static JobApi.Job describe(Job job, Optional<DamagedObjects> damage) {
    Map<String, Object> figures = new TreeMap<>();
    for (Map.Entry<String, Long> figure : job.getFiguresMap().entrySet()) {
      String name = figure.getKey().replaceFirst(TIME_SUFFIX + "$", "");
      long value = figure.getValue();
      figures.put(name, name.equals(figure.getKey()) ? value : Instant.ofEpochMilli(value));
    }
    var progress = new JobApi.Progress(job.getPhase(), job.getDone(), job.getTotal());
    return new JobApi.Job(
        job.getId(),
        Enums.dashed(job.getKind()),
        Enums.dashed(job.getState()),
        Instant.ofEpochMilli(job.getStartedMillis()),
        Instant.ofEpochMilli(job.getUpdatedMillis()),
        Optional.of(progress).filter(_ -> job.getState() != Job.State.DONE),
        Optional.of(job.getError()).filter(_ -> job.getState() == Job.State.FAILED),
        figures,
        damage.map(JobRoutes::objectsOf),
        damage.flatMap(JobRoutes::nextOf));
  }

  private static Optional<String> nextOf(DamagedObjects page) {
    return Optional.of(Bytes.hex(page.getNext())).filter(it -> !it.isEmpty());
  }

  private static List<JobApi.DamagedObject> objectsOf(DamagedObjects page) {
    return page.getEntriesList().stream().map(JobRoutes::describe).toList();
  }

  private static JobApi.DamagedObject describe(DamagedObjects.Entry object) {
    List<String> blobs = object.getBlobsList();
    String remedy =
        "Put %s back from a copy of the blob store, or %s. Then run a scrub."
            .formatted(
                blobs.isEmpty() ? "what is damaged or missing" : String.join(" and ", blobs),
                object.getInRecipe()
                    ? "upload the object again under its key, and delete this version once it may go"
                    : "upload the same content into an empty bucket, and if that is not enough, under this key");
    Optional<String> version = Optional.of(object.getVersionId()).filter(it -> !it.isEmpty());
    return new JobApi.DamagedObject(
        object.getTenant(), object.getBucket(), object.getKey(), version, blobs, remedy);
  }
}
