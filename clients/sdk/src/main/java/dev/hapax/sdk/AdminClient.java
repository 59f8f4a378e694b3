package dev.hapax.sdk;

import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.sdk.transport.Failures;
import dev.hapax.sdk.transport.Json;
import dev.hapax.sdk.transport.Rest;
import dev.hapax.sdk.transport.Retries;
import dev.hapax.sdk.transport.Routes;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The operator's routes, with {@code HAPAX_ADMIN_TOKEN}. Maps hold a route's JSON fields. A method
 * that starts a job returns at once, or fails with {@code busy} if another is in the way; see
 * {@link #await}.
 */
public final class AdminClient implements AutoCloseable {
  private static final Duration FIRST_POLL = Duration.ofMillis(50);
  private static final Duration SLOWEST_POLL = Duration.ofSeconds(1);

  private final Rest rest;
  private final Retries retries;

  public AdminClient(ClientSettings settings) {
    rest = Retries.once(() -> settings.rest("HAPAX_ADMIN_TOKEN"));
    retries = Retries.once(settings::retries);
  }

  /** Not tried again: the answer holds secrets that are shown only once. */
  public Map<String, Object> createTenant(Map<String, ?> fields) {
    return Retries.once(() -> rest.json("POST", "/v1/admin/tenants", fields).fields());
  }

  /** Its limits, its usage and its meter. */
  public Map<String, Object> tenant(String tenant) {
    return retries.get(
        () -> rest.json("GET", "/v1/admin/tenants/" + Routes.escape(tenant), null).fields());
  }

  /** All of them by name, fetched a page at a time. */
  public Stream<Map<String, Object>> tenants() {
    return Pages.of(
        retries,
        after -> rest.json("GET", Pages.from("/v1/admin/tenants", after), null),
        "tenants",
        Json::fields);
  }

  /** Changes the given fields only. An empty optional lifts a limit. */
  public Map<String, Object> changeTenant(String tenant, Map<String, ?> fields) {
    return retries.get(
        () -> rest.json("PATCH", "/v1/admin/tenants/" + Routes.escape(tenant), fields).fields());
  }

  /** The tenant's keys, as for one that has lost its token. */
  public AccessKeys accessKeys(String tenant) {
    String path = "/v1/admin/tenants/" + Retries.once(() -> Routes.escape(tenant)) + "/keys";
    return new AccessKeys(() -> rest, path, retries);
  }

  public Map<String, Object> createZone(Map<String, ?> fields) {
    return Retries.once(() -> rest.json("POST", "/v1/admin/zones", fields).fields());
  }

  /** Its policy, and its epoch on each shard. */
  public Map<String, Object> zone(String zone) {
    return retries.get(
        () -> rest.json("GET", "/v1/admin/zones/" + Routes.escape(zone), null).fields());
  }

  public Map<String, Object> rotateEpoch(String zone, boolean wait) {
    String path = "/v1/admin/zones/" + Routes.escape(zone) + "/rotate-epoch?wait=" + wait;
    return retries.get(() -> rest.json("POST", path, null).fields());
  }

  public Map<String, Object> stats() {
    return retries.get(() -> rest.json("GET", "/v1/admin/stats", null).fields());
  }

  /**
   * For good: its key is destroyed, so no restore brings it back. Locked versions are in the way;
   * those in governance mode or under a legal hold can be bypassed.
   */
  public void removeTenant(String tenant, boolean bypassGovernance) {
    retries.delete(
        () ->
            rest.json(
                "DELETE",
                "/v1/admin/tenants/"
                    + Routes.escape(tenant)
                    + "?bypassGovernance="
                    + bypassGovernance,
                null),
        Reason.NOT_FOUND);
  }

  /** Returns the new key's generation. Not tried again, since each attempt makes one. */
  public long rotateTenantKey(String tenant) {
    return rotateKey("tenants", tenant);
  }

  /**
   * Likewise, for the zone's data key. Stored data stays under the old until {@link
   * #startReencrypt}.
   */
  public long rotateZoneKey(String zone) {
    return rotateKey("zones", zone);
  }

  public boolean isCollectionOn() {
    return retries.get(
        () -> rest.json("GET", "/v1/admin/collection", null).get("enabled").isTrue());
  }

  public void setCollectionOn(boolean on) {
    retries.run(() -> rest.json("PUT", "/v1/admin/collection", Map.of("enabled", on)));
  }

  /**
   * Takes {@code graceSeconds}, {@code abandonedSeconds}, {@code maxGarbagePercent} and {@code
   * bytesPerSecond}.
   */
  public JobInfo startGc(Map<String, ?> fields) {
    return start("gc", fields);
  }

  /** Takes the fields of {@link #startGc}. */
  public JobInfo startReencrypt(String zone, Map<String, ?> fields) {
    return start("zones/" + Retries.once(() -> Routes.escape(zone)) + "/reencrypt", fields);
  }

  /** Takes {@code bytesPerSecond}. */
  public JobInfo startScrub(Map<String, ?> fields) {
    return start("scrub", fields);
  }

  /** To a multiple of the present count. It cannot be undone. */
  public JobInfo startSplit(int shards) {
    return start("split", Map.of("shards", shards));
  }

  public JobInfo startLifecycle() {
    return start("lifecycle", Map.of());
  }

  public JobInfo startCheckpoint() {
    return start("checkpoints", Map.of());
  }

  public JobInfo startRotateRoot() {
    return start("rotate-root", Map.of());
  }

  /** From the given checkpoint, or else the newest that is whole. The root key must be there. */
  public JobInfo startRestore(OptionalLong checkpoint) {
    return start(
        "restore",
        checkpoint.isPresent() ? Map.of("checkpoint", checkpoint.getAsLong()) : Map.of());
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
    return retries.get(() -> jobOf(rest.json("GET", "/v1/admin/jobs/" + id, null)));
  }

  /** The last ten of each kind, newest first. */
  public List<JobInfo> jobs() {
    return retries.get(() ->
        rest.json("GET", "/v1/admin/jobs", null).list("jobs").stream()
            .map(AdminClient::jobOf)
            .toList());
  }

  public JobInfo cancel(long id) {
    return retries.get(() -> jobOf(rest.json("DELETE", "/v1/admin/jobs/" + id, null)));
  }

  /** Newest first. */
  public List<CheckpointInfo> checkpoints() {
    return retries.get(() ->
        rest.json("GET", "/v1/admin/checkpoints", null).list("checkpoints").stream()
            .map(it ->
                new CheckpointInfo(it.get("number").number(), it.get("completeUpTo").instant()))
            .toList());
  }

  /** What the latest scrub has found, in the order of tenants, fetched a page at a time. */
  public Stream<DamagedObject> damaged() {
    return Pages.of(
        retries,
        after -> rest.json("GET", Pages.from("/v1/admin/damaged", after), null),
        "damaged",
        it ->
            new DamagedObject(
                it.get("tenant").text(),
                it.get("bucket").text(),
                it.get("key").text(),
                it.optional("versionId").map(Json::text),
                it.list("blobs").stream().map(Json::text).toList(),
                it.get("remedy").text()));
  }

  /** Up to 1,000 blobs that are known to be damaged or missing now. */
  public List<String> damagedBlobs() {
    return retries.get(() ->
        rest.json("GET", "/v1/admin/damaged", null).list("blobs").stream()
            .map(Json::text)
            .toList());
  }

  private long rotateKey(String kind, String name) {
    return Retries.once(() ->
        rest.json("POST", "/v1/admin/" + kind + "/" + Routes.escape(name) + "/rotate-key", Map.of())
            .get("generation")
            .number());
  }

  private JobInfo start(String route, Map<String, ?> fields) {
    return retries.get(() -> jobOf(rest.json("POST", "/v1/admin/" + route, fields)));
  }

  private static JobInfo jobOf(Json json) {
    return new JobInfo(
        json.get("id").number(),
        json.get("kind").text(),
        json.get("state").text(),
        json.get("started").instant(),
        json.get("updated").instant(),
        json.optional("progress")
            .map(it ->
                new JobInfo.Progress(
                    it.get("phase").text(), it.get("done").number(), it.get("total").number())),
        json.optional("error").map(Json::text),
        json.get("figures").fields());
  }

  @Override
  public void close() {
    rest.close();
  }
}
