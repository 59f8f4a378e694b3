package dev.hapax.ingest.front.rest.admin;

import com.google.protobuf.ByteString;
import dev.hapax.cluster.Cluster;
import dev.hapax.cluster.ClusterStateClient;
import dev.hapax.cluster.damage.Damage;
import dev.hapax.cluster.damage.Repairer;
import dev.hapax.cluster.upkeep.CollectionPolicy;
import dev.hapax.cluster.upkeep.JobRequest;
import dev.hapax.cluster.upkeep.Upkeep;
import dev.hapax.cluster.upkeep.UpkeepSettings;
import dev.hapax.http.Exchange;
import dev.hapax.http.JsonObject;
import dev.hapax.ingest.front.rest.Router;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.jobs.Job;
import dev.hapax.protocol.jobs.JobCommand;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/**
 * The operator's routes for collection, scrubs, lifecycle, checkpoints and the jobs that run them.
 */
public final class UpkeepRoutes implements Router.Routes {
  private static final long MAX_SECONDS = Duration.ofDays(3660).toSeconds();
  private static final long SLOWEST_BYTES_PER_SECOND = 64 * 1024;

  record CheckpointSummary(long number, String completeUpTo) {}

  private final UpkeepSettings settings;
  private final JobAnswers answers;
  private final ClusterStateClient stateClient;
  private final Upkeep upkeep;
  private final Repairer repairer;

  public UpkeepRoutes(UpkeepSettings settings, JobAnswers answers, Cluster cluster, Upkeep upkeep) {
    this.settings = settings;
    this.answers = answers;
    this.upkeep = upkeep;
    stateClient = cluster.state();
    repairer = new Repairer(cluster.shards());
  }

  static long rate(JsonObject json, long otherwise) {
    long rate = json.number("bytesPerSecond", 0, Long.MAX_VALUE).orElse(otherwise);
    Refusal.require(
        rate == 0 || rate >= SLOWEST_BYTES_PER_SECOND,
        "bytesPerSecond is 0 for no limit, or at least " + SLOWEST_BYTES_PER_SECOND);
    return rate;
  }

  public static CollectionPolicy policy(Exchange exchange, CollectionPolicy defaults) {
    JsonObject json =
        exchange
            .json()
            .withOnly("graceSeconds", "abandonedSeconds", "maxGarbagePercent", "bytesPerSecond");
    return new CollectionPolicy(
        json.number("graceSeconds", 0, MAX_SECONDS)
            .map(Duration::ofSeconds)
            .orElse(defaults.grace()),
        json.number("abandonedSeconds", 0, MAX_SECONDS)
            .map(Duration::ofSeconds)
            .orElse(defaults.abandoned()),
        json.number("maxGarbagePercent", 0, 100)
            .map(Math::toIntExact)
            .orElse(defaults.maxGarbagePercent()),
        rate(json, defaults.bytesPerSecond()));
  }

  @Override
  public void addTo(Router router) {
    router.forAdmin(
        "POST /v1/admin/gc?wait",
        exchange ->
            answers.run(exchange, new JobRequest.Collect(policy(exchange, settings.policy()))));
    router.forAdmin("GET /v1/admin/collection", this::sendCollection);
    router.forAdmin("PUT /v1/admin/collection", this::switchCollection);
    router.forAdmin("POST /v1/admin/scrub?wait", this::scrub);
    router.forAdmin("POST /v1/admin/lifecycle?wait", this::expire);
    router.forAdmin("GET /v1/admin/damaged?after", this::damaged);
    router.forAdmin("POST /v1/admin/checkpoints?wait", this::checkpoint);
    router.forAdmin("GET /v1/admin/checkpoints", this::checkpoints);
    router.forAdmin("POST /v1/admin/restore?wait", this::restore);
    router.forAdmin("GET /v1/admin/jobs", this::jobs);
    router.forAdmin(
        "GET /v1/admin/jobs/{job}",
        exchange -> exchange.sendJson(200, answers.describe(job(exchange))));
    router.forAdmin("DELETE /v1/admin/jobs/{job}", this::cancel);
  }

  private void sendCollection(Exchange exchange) {
    exchange.sendJson(200, Map.of("enabled", !stateClient.read().getCollectionOff()));
  }

  private void switchCollection(Exchange exchange) {
    boolean on =
        exchange
            .json()
            .withOnly("enabled")
            .flag("enabled")
            .orElseThrow(() -> Refusal.invalid("the body needs enabled: true or false"));
    stateClient.run(JobCommand.newBuilder().setCollectionOn(on));
    sendCollection(exchange);
  }

  private void scrub(Exchange exchange) {
    answers.run(
        exchange,
        new JobRequest.Scrub(
            rate(exchange.json().withOnly("bytesPerSecond"), settings.policy().bytesPerSecond())));
  }

  private void expire(Exchange exchange) {
    exchange.json().withOnly();
    answers.run(exchange, new JobRequest.ApplyLifecycle());
  }

  private void damaged(Exchange exchange) {
    String after = exchange.parameter("after").orElse("");
    Refusal.require(
        after.length() % 2 == 0 && after.chars().allMatch(HexFormat::isHexDigit),
        "after must be the next of the page before");
    Map<String, Object> page = answers.damaged(ByteString.fromHex(after));
    // Compaction finds damage without knowing whose it is, and a scrub does not learn whose chunks
    // lie in which blob.
    page.put("blobs", Damage.blobsOf(repairer.knownDamage(), Limits.MAX_LIST_ENTRIES));
    exchange.sendJson(200, page);
  }

  private void checkpoint(Exchange exchange) {
    exchange.json().withOnly();
    answers.run(exchange, new JobRequest.WriteCheckpoint());
  }

  private void checkpoints(Exchange exchange) {
    List<CheckpointSummary> usable =
        upkeep.checkpoints().stream()
            .map(it ->
                new CheckpointSummary(
                    it.getNumber(), Instant.ofEpochMilli(it.getTakenMillis()).toString()))
            .toList();
    exchange.sendJson(200, Map.of("checkpoints", usable));
  }

  private void restore(Exchange exchange) {
    answers.run(
        exchange,
        new JobRequest.Restore(
            exchange.json().withOnly("checkpoint").number("checkpoint", 1, Long.MAX_VALUE)));
  }

  private void jobs(Exchange exchange) {
    exchange.sendJson(
        200,
        Map.of("jobs", stateClient.jobs().reversed().stream().map(JobAnswers::summarise).toList()));
  }

  private void cancel(Exchange exchange) {
    exchange.sendJson(
        200,
        JobAnswers.summarise(
            stateClient.run(JobCommand.newBuilder().setCancel(job(exchange).getId())).getJob()));
  }

  private Job job(Exchange exchange) {
    String id = exchange.variable("job");
    return stateClient.jobs().stream()
        .filter(job -> Long.toString(job.getId()).equals(id))
        .findFirst()
        .orElseThrow(() ->
            new Refusal(
                Reason.NOT_FOUND, "there is no such job; the last ten of each kind are kept"));
  }
}
