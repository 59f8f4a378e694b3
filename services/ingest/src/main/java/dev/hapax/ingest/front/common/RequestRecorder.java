package dev.hapax.ingest.front.common;

import dev.hapax.http.Exchange;
import dev.hapax.messaging.RequestIds;
import dev.hapax.protocol.Refusal;
import dev.hapax.s3.S3Server;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts the requests of one port among the node's, and puts them in the metrics and the logs. */
public final class RequestRecorder implements S3Server.Listener {
  private static final Logger LOG = LoggerFactory.getLogger(RequestRecorder.class);

  /** The histogram has few buckets, since each route and status has its own. */
  private static final Duration[] BUCKETS =
      LongStream.of(10, 25, 50, 100, 250, 500, 1000, 2500, 10_000, 60_000)
          .mapToObj(Duration::ofMillis)
          .toArray(Duration[]::new);

  private record Key(String action, int status) {}

  private final Requests requests;
  private final AuditLog audit;
  private final Function<Key, Timer> newTimer;
  private final Map<Key, Timer> timers = new ConcurrentHashMap<>();

  /** The name is that of the histogram, and the label holds each request's route or operation. */
  public RequestRecorder(
      Requests requests, AuditLog audit, MeterRegistry metrics, String name, String label) {
    this.requests = requests;
    this.audit = audit;
    newTimer =
        key ->
            Timer.builder(name)
                .tags(label, key.action(), "status", Integer.toString(key.status()))
                .serviceLevelObjectives(BUCKETS)
                .register(metrics);
  }

  @Override
  public String began(Exchange exchange) {
    return requests.begin(exchange);
  }

  /** Logs the failures that are the server's doing, and not the client's. */
  @Override
  public void failed(String action, RuntimeException failure) {
    if (!(failure instanceof Refusal refusal)) {
      LOG.error("{} failed", action, failure);
    } else if (refusal.isFault()) {
      LOG.warn("{} failed: {}", action, refusal.getMessage());
    }
  }

  @Override
  public void served(String action, Exchange exchange, Duration time) {
    timers.computeIfAbsent(new Key(action, exchange.status()), newTimer).record(time);
    audit.record(action, exchange);
    // The thread may go on to another request.
    RequestIds.set(Optional.empty());
  }
}
