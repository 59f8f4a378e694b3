package dev.hapax.sdk;

import dev.hapax.api.Call;
import dev.hapax.api.JobApi;
import dev.hapax.api.Param;
import dev.hapax.api.StatsApi;
import dev.hapax.api.TenantApi;
import dev.hapax.api.ZoneApi;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.sdk.transport.Failures;
import dev.hapax.sdk.transport.Rest;
import dev.hapax.sdk.transport.Retries;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The operator's routes, with {@code HAPAX_ADMIN_TOKEN}. Maps hold a route's JSON fields. A method
 * that starts a job returns at once, or fails with {@code busy} if another is in the way; see
 * {@link #await}.
 */
public final class AdminClient implements AutoCloseable {
  private static final Duration FIRST_POLL = Duration.ofMillis(50);
  private static final Duration SLOWEST_POLL = Duration.ofSeconds(1);

  /** A page of tenants, each with all of its fields, as {@link #tenant} returns them. */
  private record TenantFields(List<Map<String, Object>> tenants, Optional<String> next) {}

  private final Rest rest;
  private final Retries retries;

  public AdminClient(ClientSettings settings) {
    rest = Retries.once(() -> settings.rest("HAPAX_ADMIN_TOKEN"));
    retries = Retries.once(settings::retries);
  }

  /** Makes a tenant. The request is not retried, since its secrets are shown only once. */
  public Map<String, Object> createTenant(Map<String, ?> fields) {
    return Retries.once(() -> rest.fields(TenantApi.CREATE_TENANT.at().withFields(fields)));
  }

  /** Returns the tenant's limits, usage and meter. */
  public Map<String, Object> tenant(String tenant) {
    return retries.get(() -> rest.fields(TenantApi.SHOW_TENANT.at(tenant)));
  }

  /** Returns all tenants by name, fetched a page at a time. */
  public Stream<Map<String, Object>> tenants() {
    Function<String, TenantFields> fetch =
        after ->
            retries.get(() ->
                rest.call(
                    TenantApi.LIST_TENANTS.at().query(Param.AFTER, after), TenantFields.class));
    return Pages.from(fetch.apply(""), page -> page.next().map(fetch))
        .flatMap(page -> page.tenants().stream());
  }

  /** Changes the given fields only. An empty optional lifts a limit. */
  public Map<String, Object> changeTenant(String tenant, Map<String, ?> fields) {
    return retries.get(() -> rest.fields(TenantApi.CHANGE_TENANT.at(tenant).withFields(fields)));
  }

  /** Returns the tenant's keys, with which the operator can replace a lost token. */
  public AccessKeys accessKeys(String tenant) {
    return new AccessKeys(() -> rest, Optional.of(tenant), retries);
  }

  public Map<String, Object> createZone(Map<String, ?> fields) {
    return Retries.once(() -> rest.fields(ZoneApi.CREATE_ZONE.at().withFields(fields)));
  }

  /** Returns the zone's policy, and its epoch on each shard. */
  public Map<String, Object> zone(String zone) {
    return retries.get(() -> rest.fields(ZoneApi.GET_ZONE.at(zone)));
  }

  public Map<String, Object> rotateEpoch(String zone, boolean wait) {
    return retries.get(() -> rest.fields(ZoneApi.ROTATE_EPOCH.at(zone).query(Param.WAIT, wait)));
  }

  public Map<String, Object> stats() {
    return retries.get(() -> rest.fields(StatsApi.STATS.at()));
  }

  /**
   * Removes a tenant and destroys its key, so no restore brings it back. Locked versions are in the
   * way; those in governance mode or under a legal hold can be bypassed.
   */
  public void removeTenant(String tenant, boolean bypassGovernance) {
    var call = Retries.once(() -> TenantApi.REMOVE_TENANT.at(tenant));
    retries.delete(
        () -> rest.run(call.query(Param.BYPASS_GOVERNANCE, bypassGovernance)), Reason.NOT_FOUND);
  }

  /** Returns the new key's generation. The request is not retried, since each attempt makes one. */
  public long rotateTenantKey(String tenant) {
    return Retries.once(() -> rest.call(TenantApi.ROTATE_TENANT_KEY.at(tenant)).generation());
  }

  /** Rotates the zone's data key. Stored data keeps the old one until {@link #startReencrypt}. */
  public long rotateZoneKey(String zone) {
    return Retries.once(() -> rest.call(ZoneApi.ROTATE_DATA_KEY.at(zone)).generation());
  }

  public boolean isCollectionOn() {
    return call(JobApi.COLLECTION.at()).enabled();
  }

  public void setCollectionOn(boolean on) {
    var _ = call(JobApi.SWITCH_COLLECTION.at().with(new JobApi.Switch(on)));
  }

  /**
   * Takes {@code graceSeconds}, {@code abandonedSeconds}, {@code maxGarbagePercent} and {@code
   * bytesPerSecond}.
   */
  public JobInfo startGc(Map<String, ?> fields) {
    return infoOf(call(JobApi.COLLECT.at().withFields(fields)));
  }

  /** Takes the fields of {@link #startGc}. */
  public JobInfo startReencrypt(String zone, Map<String, ?> fields) {
    return infoOf(call(Retries.once(() -> JobApi.REENCRYPT.at(zone)).withFields(fields)));
  }

  /** Takes {@code bytesPerSecond}. */
  public JobInfo startScrub(Map<String, ?> fields) {
    return infoOf(call(JobApi.SCRUB.at().withFields(fields)));
  }

  /** Raises the shard count to a multiple of the present one. A split cannot be undone. */
  public JobInfo startSplit(int shards) {
    return infoOf(call(JobApi.SPLIT.at().with(new JobApi.Split(shards))));
  }

  public JobInfo startLifecycle() {
    return infoOf(call(JobApi.LIFECYCLE.at()));
  }

  public JobInfo startCheckpoint() {
    return infoOf(call(JobApi.CHECKPOINT.at()));
  }

  public JobInfo startRotateRoot() {
    return infoOf(call(JobApi.ROTATE_ROOT.at()));
  }

  /** Restores the given checkpoint, or else the newest whole one. Keymgr must have the root key. */
  public JobInfo startRestore(OptionalLong checkpoint) {
    var body = new JobApi.Restore(checkpoint.stream().boxed().findFirst());
    return infoOf(call(JobApi.RESTORE.at().with(body)));
  }

  /** Polls until the job is done or has failed, and returns it. The listener sees it as it runs. */
  public JobInfo await(JobInfo started, Consumer<JobInfo> listener) {
    JobInfo job = started;
    for (long pause = FIRST_POLL.toMillis();
        job.isRunning();
        pause = Math.min(2 * pause, SLOWEST_POLL.toMillis())) {
      listener.accept(job);
      try {
        Thread.sleep(pause);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw Failures.of(Refusal.unavailable("interrupted; job " + job.id() + " goes on"));
      }
      job = job(job.id());
    }
    return job;
  }

  public JobInfo job(long id) {
    return infoOf(call(JobApi.JOB.at(id)));
  }

  /** Returns the last ten jobs of each kind, newest first. */
  public List<JobInfo> jobs() {
    return call(JobApi.JOBS.at()).jobs().stream().map(AdminClient::infoOf).toList();
  }

  public JobInfo cancel(long id) {
    return infoOf(call(JobApi.CANCEL_JOB.at(id)));
  }

  /** Returns the checkpoints, newest first. */
  public List<CheckpointInfo> checkpoints() {
    return call(JobApi.CHECKPOINTS.at()).checkpoints().stream()
        .map(it -> new CheckpointInfo(it.number(), it.completeUpTo()))
        .toList();
  }

  /** Returns what the latest scrub has found, by tenant, fetched a page at a time. */
  public Stream<DamagedObject> damaged() {
    return Pages.of(retries, () -> rest, JobApi.DAMAGED.at(), page -> page.next().orElse(null))
        .flatMap(page -> page.damaged().stream())
        .map(it ->
            new DamagedObject(
                it.tenant(), it.bucket(), it.key(), it.versionId(), it.blobs(), it.remedy()));
  }

  /** Returns up to 1,000 blobs that are known to be damaged or missing now. */
  public List<String> damagedBlobs() {
    return call(JobApi.DAMAGED.at()).blobs();
  }

  private <A extends Record> A call(Call<?, A> call) {
    return retries.get(() -> rest.call(call));
  }

  private static JobInfo infoOf(JobApi.Job job) {
    return new JobInfo(
        job.id(),
        job.kind(),
        job.state(),
        job.started(),
        job.updated(),
        job.progress().map(it -> new JobInfo.Progress(it.phase(), it.done(), it.total())),
        job.error(),
        job.figures());
  }

  @Override
  public void close() {
    rest.close();
  }
}
