package dev.hapax.ingest.front.rest.admin;

import com.google.protobuf.ByteString;
import dev.hapax.cluster.Cluster;
import dev.hapax.cluster.ClusterStateClient;
import dev.hapax.cluster.upkeep.JobRequest;
import dev.hapax.cluster.upkeep.Upkeep;
import dev.hapax.http.Exchange;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Enums;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.jobs.DamagedObjects;
import dev.hapax.protocol.jobs.Job;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** Starts a job for a request, and shows jobs as JSON. */
public final class JobAnswers {
  private static final String TIME_SUFFIX = "Millis";

  private final Upkeep upkeep;
  private final ClusterStateClient stateClient;

  public JobAnswers(Upkeep upkeep, Cluster cluster) {
    this.upkeep = upkeep;
    stateClient = cluster.state();
  }

  public static boolean waits(Exchange exchange) {
    String wait = exchange.parameter("wait").orElse("false");
    Refusal.require(wait.equals("true") || wait.equals("false"), "wait must be true or false");
    return wait.equals("true");
  }

  /** With wait, the request also waits for a job that is in the way. */
  public void run(Exchange exchange, JobRequest request) {
    if (waits(exchange)) {
      exchange.sendJson(200, describe(upkeep.run(request)));
    } else {
      Job job = upkeep.start(request);
      exchange.setHeader("Location", "/v1/admin/jobs/" + job.getId());
      exchange.sendJson(202, describe(job));
    }
  }

  /** The last scrub comes with the first page of the objects that it found damaged. */
  public Map<String, Object> describe(Job job) {
    Map<String, Object> json = summarise(job);
    if (job.getKind() == Job.Kind.SCRUB && stateClient.read().getReportingScrub() == job.getId()) {
      json.putAll(damaged(ByteString.EMPTY));
    }
    return json;
  }

  public static Map<String, Object> summarise(Job job) {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("id", job.getId());
    json.put("kind", Enums.dashed(job.getKind()));
    json.put("state", job.getState().name().toLowerCase(Locale.ROOT));
    json.put("started", Instant.ofEpochMilli(job.getStartedMillis()).toString());
    json.put("updated", Instant.ofEpochMilli(job.getUpdatedMillis()).toString());
    if (job.getState() != Job.State.DONE) {
      json.put("progress", new Phase(job.getPhase(), job.getDone(), job.getTotal()));
    }
    if (job.getState() == Job.State.FAILED) {
      json.put("error", job.getError());
    }
    Map<String, Object> figures = new TreeMap<>();
    job.getFiguresMap()
        .forEach((name, value) -> {
          if (name.endsWith(TIME_SUFFIX)) {
            figures.put(
                name.substring(0, name.length() - TIME_SUFFIX.length()),
                Instant.ofEpochMilli(value).toString());
          } else {
            figures.put(name, value);
          }
        });
    json.put("figures", figures);
    return json;
  }

  public Map<String, Object> damaged(ByteString from) {
    DamagedObjects page = stateClient.damaged(from);
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("damaged", page.getEntriesList().stream().map(JobAnswers::describe).toList());
    if (!page.getNext().isEmpty()) {
      json.put("next", Bytes.hex(page.getNext()));
    }
    return json;
  }

  private static Map<String, Object> describe(DamagedObjects.Entry object) {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("tenant", object.getTenant());
    json.put("bucket", object.getBucket());
    json.put("key", object.getKey());
    if (!object.getVersionId().isEmpty()) {
      json.put("versionId", object.getVersionId());
    }
    json.put("blobs", List.copyOf(object.getBlobsList()));
    json.put(
        "remedy",
        "Put %s back from a copy of the blob store, or %s. Then run a scrub."
            .formatted(
                object.getBlobsCount() == 0
                    ? "what is damaged or missing"
                    : String.join(" and ", object.getBlobsList()),
                object.getInRecipe()
                    ? "upload the object again under its key, and delete this version once it may go"
                    : "upload the same content again, under any name"));
    return json;
  }

  record Phase(String phase, long done, long total) {}
}
