package dev.hapax.ingest.front.common;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.LongStream;

/** The histograms of whole requests. Few buckets, since each route and status has its own. */
public final class RequestTimes {
  private static final Duration[] BUCKETS =
      LongStream.of(10, 25, 50, 100, 250, 500, 1000, 2500, 10_000, 60_000)
          .mapToObj(Duration::ofMillis)
          .toArray(Duration[]::new);

  private record Key(String what, int status) {}

  private final MeterRegistry metrics;
  private final String name;
  private final String label;
  private final Map<Key, Timer> timers = new ConcurrentHashMap<>();

  public RequestTimes(MeterRegistry metrics, String name, String label) {
    this.metrics = metrics;
    this.name = name;
    this.label = label;
  }

  public void record(String what, int status, Duration time) {
    timers
        .computeIfAbsent(
            new Key(what, status),
            _ ->
                Timer.builder(name)
                    .tags(label, what, "status", Integer.toString(status))
                    .serviceLevelObjectives(BUCKETS)
                    .register(metrics))
        .record(time);
  }
}
