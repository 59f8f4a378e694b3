package dev.hapax.api;

import static dev.hapax.api.Endpoint.admin;
import static dev.hapax.api.Param.AFTER;
import static dev.hapax.api.Param.WAIT;

import dev.hapax.api.Endpoint.NoFields;
import dev.hapax.api.json.Field;
import dev.hapax.protocol.Limits;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The routes of upkeep: those that start a job, and those that show what jobs have done. */
public interface JobApi {
  Endpoint<Cycle, Job> COLLECT = start("gc", "Collect garbage and compact", Cycle.class);
  Endpoint<Cycle, Job> REENCRYPT =
      start("zones/{zone}/reencrypt", "Rewrite what is under older data keys", Cycle.class);
  Endpoint<Rate, Job> SCRUB = start("scrub", "Verify everything", Rate.class);
  Endpoint<NoFields, Job> LIFECYCLE = start("lifecycle", "Apply lifecycle rules", NoFields.class);
  Endpoint<NoFields, Job> CHECKPOINT =
      start("checkpoints", "Copy the catalog to the blob store", NoFields.class);
  Endpoint<Restore, Job> RESTORE = start("restore", "Restore from the blob store", Restore.class);
  Endpoint<NoFields, Job> ROTATE_ROOT =
      start("rotate-root", "Replace the root key and reissue its shares", NoFields.class);
  Endpoint<Split, Job> SPLIT = start("split", "Raise the shard count", Split.class);

  Endpoint<Void, JobList> JOBS =
      admin("GET /v1/admin/jobs", "The last ten of each kind").gives(JobList.class);
  Endpoint<Void, Job> JOB = admin("GET /v1/admin/jobs/{job}", "One job").gives(Job.class);
  Endpoint<Void, Job> CANCEL_JOB =
      admin("DELETE /v1/admin/jobs/{job}", "Stop a job at its next step").gives(Job.class);
  Endpoint<Void, Switch> COLLECTION =
      admin("GET /v1/admin/collection", "Whether collection is on").gives(Switch.class);
  Endpoint<Switch, Switch> SWITCH_COLLECTION =
      admin("PUT /v1/admin/collection", "Turn collection on or off. It is off after a restore.")
          .takes(Switch.class)
          .gives(Switch.class);
  Endpoint<Void, DamagePage> DAMAGED =
      admin("GET /v1/admin/damaged", "Known damage", AFTER).gives(DamagePage.class);
  Endpoint<Void, CheckpointList> CHECKPOINTS =
      admin("GET /v1/admin/checkpoints", "Those to restore from").gives(CheckpointList.class);

  int TEN_YEARS_SECONDS = 3660 * 86_400;

  record Cycle(
      @Field(value = "Younger checkpoints stay, with their data.", min = 0, max = TEN_YEARS_SECONDS)
          Optional<Long> graceSeconds,
      @Field(value = "A multipart upload this idle is removed.", min = 0, max = TEN_YEARS_SECONDS)
          Optional<Long> abandonedSeconds,
      @Field(value = "A container with more garbage is rewritten.", min = 0, max = 100)
          Optional<Long> maxGarbagePercent,
      @Field(inline = true) Rate rate) {}

  record Rate(
      @Field(value = "0 for no limit, or 65536 and up.", min = 0) Optional<Long> bytesPerSecond) {}

  record Restore(
      @Field(value = "By default the newest that is whole.", min = 1) Optional<Long> checkpoint) {}

  record Split(
      @Field(value = "A multiple of the present count.", min = 1, max = Limits.SLOTS) int shards) {}

  record Switch(boolean enabled) {}

  record Job(
      long id,
      @Field(oneOf = "gc scrub checkpoint reencrypt rotate-root restore lifecycle split")
          String kind,
      @Field(oneOf = "running done failed") String state,
      Instant started,
      Instant updated,
      Optional<Progress> progress,
      Optional<String> error,
      @Field("Counts, and completeUpTo as a time.") Map<String, Object> figures,
      @Field("For the last scrub: the first page of damage.") Optional<List<DamagedObject>> damaged,
      Optional<String> next) {}

  record Progress(String phase, long done, @Field("An estimate, or 0.") long total) {}

  record JobList(@Field("Newest first.") List<Job> jobs) {}

  record DamagePage(
      List<DamagedObject> damaged,
      @Field("Pass it as after. Absent on the last page.") Optional<String> next,
      @Field("Up to 1000 blobs that are known to be damaged or missing now.") List<String> blobs) {}

  record DamagedObject(
      String tenant,
      String bucket,
      String key,
      @Field("Absent for a null version.") Optional<String> versionId,
      @Field("Up to 8 damaged blobs that it needs, where they are known.") List<String> blobs,
      String remedy) {}

  record CheckpointList(@Field("Newest first.") List<Checkpoint> checkpoints) {}

  record Checkpoint(long number, Instant completeUpTo) {}

  /**
   * Such a route answers 202 when the job has started, or with {@code wait} 200 when it is done.
   */
  private static <B> Endpoint<B, Job> start(String path, String summary, Class<B> body) {
    return admin("POST /v1/admin/" + path, summary, WAIT).takes(body).gives(Job.class, 202, 200);
  }
}
