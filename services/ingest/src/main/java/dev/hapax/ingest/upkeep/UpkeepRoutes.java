package dev.hapax.ingest.upkeep;

import com.google.protobuf.ByteString;
import dev.hapax.http.Exchange;
import dev.hapax.http.JsonObject;
import dev.hapax.ingest.checkpoint.CheckpointStore;
import dev.hapax.ingest.checkpoint.Checkpointer;
import dev.hapax.ingest.checkpoint.Restorer;
import dev.hapax.ingest.collection.Collector;
import dev.hapax.ingest.collection.Scrubber;
import dev.hapax.ingest.expiry.LifecycleJob;
import dev.hapax.ingest.http.Router;
import dev.hapax.ingest.jobs.JobAnswers;
import dev.hapax.ingest.jobs.JobBook;
import dev.hapax.ingest.repair.Damage;
import dev.hapax.ingest.repair.Mender;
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
  private final JobBook book;
  private final Collector collector;
  private final Scrubber scrubber;
  private final LifecycleJob lifecycle;
  private final Checkpointer checkpointer;
  private final CheckpointStore checkpoints;
  private final Restorer restorer;
  private final Mender mender;

  public UpkeepRoutes(
      UpkeepSettings settings,
      JobAnswers answers,
      JobBook book,
      Collector collector,
      Scrubber scrubber,
      LifecycleJob lifecycle,
      Checkpointer checkpointer,
      CheckpointStore checkpoints,
      Restorer restorer,
      Mender mender) {
    this.settings = settings;
    this.answers = answers;
    this.book = book;
    this.collector = collector;
    this.scrubber = scrubber;
    this.lifecycle = lifecycle;
    this.checkpointer = checkpointer;
    this.checkpoints = checkpoints;
    this.restorer = restorer;
    this.mender = mender;
  }

  static long rate(JsonObject json, long otherwise) {
    long rate = json.number("bytesPerSecond", 0, Long.MAX_VALUE).orElse(otherwise);
    Refusal.require(
        rate == 0 || rate >= SLOWEST_BYTES_PER_SECOND,
        "bytesPerSecond is 0 for no limit, or at least " + SLOWEST_BYTES_PER_SECOND);
    return rate;
  }

  public static Collector.Policy policy(Exchange exchange, Collector.Policy defaults) {
    JsonObject json =
        exchange
            .json()
            .withOnly("graceSeconds", "abandonedSeconds", "maxGarbagePercent", "bytesPerSecond");
    return new Collector.Policy(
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
        exchange -> answers.run(exchange, collector.cycle(policy(exchange, settings.policy()))));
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
    exchange.sendJson(200, Map.of("enabled", !book.ledger().getCollectionOff()));
  }

  private void switchCollection(Exchange exchange) {
    boolean on =
        exchange
            .json()
            .withOnly("enabled")
            .flag("enabled")
            .orElseThrow(() -> Refusal.invalid("the body needs enabled: true or false"));
    book.run(JobCommand.newBuilder().setCollectionOn(on));
    sendCollection(exchange);
  }

  private void scrub(Exchange exchange) {
    answers.run(
        exchange,
        scrubber.scrub(
            rate(exchange.json().withOnly("bytesPerSecond"), settings.policy().bytesPerSecond())));
  }

  private void expire(Exchange exchange) {
    exchange.json().withOnly();
    answers.run(exchange, lifecycle.work());
  }

  private void damaged(Exchange exchange) {
    String after = exchange.parameter("after").orElse("");
    Refusal.require(
        after.length() % 2 == 0 && after.chars().allMatch(HexFormat::isHexDigit),
        "after must be the next of the page before");
    Map<String, Object> page = answers.damaged(ByteString.fromHex(after));
    // Compaction finds damage without knowing whose it is, and a scrub does not learn whose chunks
    // lie in which blob.
    page.put("blobs", Damage.blobsOf(mender.knownDamage(), Limits.MAX_LIST_ENTRIES));
    exchange.sendJson(200, page);
  }

  private void checkpoint(Exchange exchange) {
    exchange.json().withOnly();
    answers.run(exchange, checkpointer.checkpoint());
  }

  private void checkpoints(Exchange exchange) {
    List<CheckpointSummary> usable =
        checkpoints.usable().stream()
            .map(it ->
                new CheckpointSummary(
                    it.getNumber(), Instant.ofEpochMilli(it.getTakenMillis()).toString()))
            .toList();
    exchange.sendJson(200, Map.of("checkpoints", usable));
  }

  private void restore(Exchange exchange) {
    answers.run(
        exchange,
        restorer.restore(
            exchange.json().withOnly("checkpoint").number("checkpoint", 1, Long.MAX_VALUE)));
  }

  private void jobs(Exchange exchange) {
    exchange.sendJson(
        200, Map.of("jobs", book.jobs().reversed().stream().map(JobAnswers::summarise).toList()));
  }

  private void cancel(Exchange exchange) {
    exchange.sendJson(
        200,
        JobAnswers.summarise(
            book.run(JobCommand.newBuilder().setCancel(job(exchange).getId())).getJob()));
  }

  private Job job(Exchange exchange) {
    String id = exchange.variable("job");
    return book.jobs().stream()
        .filter(job -> Long.toString(job.getId()).equals(id))
        .findFirst()
        .orElseThrow(() ->
            new Refusal(
                Reason.NOT_FOUND, "there is no such job; the last ten of each kind are kept"));
  }
}
