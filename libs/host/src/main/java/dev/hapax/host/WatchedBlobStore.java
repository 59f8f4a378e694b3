package dev.hapax.host;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.BlobNames;
import dev.hapax.blobstore.BlobStore;
import dev.hapax.blobstore.DiskSpace;
import dev.hapax.messaging.Waiting;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Times a remote store's requests, and refuses at once while it is out of reach, so that work moves
 * to other nodes.
 */
public final class WatchedBlobStore implements BlobStore {
  static final Duration PROBE_INTERVAL = Duration.ofSeconds(2);

  private static final Logger LOG = LoggerFactory.getLogger(WatchedBlobStore.class);
  private static final Duration MAX_PROBE_TIME = Duration.ofSeconds(6);

  private static final Duration POLL_INTERVAL = Duration.ofMillis(250);

  private final BlobStore store;
  private final MeterRegistry metrics;
  private volatile boolean answered;
  private volatile OptionalLong probingSince = OptionalLong.empty();

  WatchedBlobStore(BlobStore store, MeterRegistry metrics) {
    this.store = store;
    this.metrics = metrics;
    Gauge.builder("hapax.blob.store.up", () -> isUp() ? 1 : 0).register(metrics);
  }

  public boolean isUp() {
    return answered
        && probingSince.stream()
            .noneMatch(since -> System.nanoTime() - since > MAX_PROBE_TIME.toNanos());
  }

  /** A bucket has no size to watch. But while it is unreachable, uploads must not fill Kafka. */
  public DiskSpace room() {
    return new DiskSpace() {
      @Override
      public Claim claim(long bytes) {
        requireUp();
        return () -> {};
      }

      @Override
      public void requireForUpkeep(long bytes) {}
    };
  }

  @Override
  public void put(String name, List<ByteString> parts) {
    change("write", () -> store.put(name, parts));
  }

  @Override
  public void replace(String name, Optional<ByteString> old, ByteString content) {
    change("write", () -> store.replace(name, old, content));
  }

  @Override
  public ByteString read(String name, long offset, int length) {
    return call("read", () -> store.read(name, offset, length));
  }

  @Override
  public ByteString read(String name) {
    return call("read", () -> store.read(name));
  }

  @Override
  public boolean exists(String name) {
    return call("read", () -> store.exists(name));
  }

  @Override
  public boolean isEmpty() {
    return call("list", store::isEmpty);
  }

  @Override
  public List<Listed> list(String folder, String after, int limit) {
    return call("list", () -> store.list(folder, after, limit));
  }

  @Override
  public void delete(String name) {
    change("delete", () -> store.delete(name));
  }

  void probe() {
    probingSince = OptionalLong.of(System.nanoTime());
    try {
      var _ = timed("probe", () -> store.exists(BlobNames.CLUSTER));
      answered = true;
    } catch (Refusal refusal) {
      answered = false;
      throw refusal;
    } finally {
      probingSince = OptionalLong.empty();
    }
  }

  void probeQuietly() {
    boolean had = answered;
    try {
      probe();
      if (!had) {
        LOG.info("The blob store answers again");
      }
    } catch (Refusal refusal) {
      if (had && !Thread.currentThread().isInterrupted()) {
        LOG.warn("The blob store is out of reach", refusal);
      }
    }
  }

  private void change(String operation, Runnable request) {
    var _ =
        call(
            operation,
            () -> {
              request.run();
              return true;
            });
  }

  /** Gives up as soon as the probe fails, without waiting for the request's own retries. */
  private <T> T call(String operation, Supplier<T> request) {
    requireUp();
    var done = new CountDownLatch(1);
    CompletableFuture<T> answer =
        CompletableFuture.supplyAsync(() -> timed(operation, request), Thread.ofVirtual()::start);
    var _ = answer.whenComplete((_, _) -> done.countDown());
    Waiting.atMost(done, POLL_INTERVAL);
    while (!answer.isDone() && !Thread.currentThread().isInterrupted()) {
      requireUp();
      Waiting.atMost(done, POLL_INTERVAL);
    }
    return Waiting.get(answer, POLL_INTERVAL, "the blob store");
  }

  private <T> T timed(String operation, Supplier<T> request) {
    Timer.Sample sample = Timer.start();
    String outcome = "ok";
    try {
      return request.get();
    } catch (Refusal refusal) {
      outcome = refusal.reason() == Reason.UNAVAILABLE ? "failed" : "refused";
      throw refusal;
    } finally {
      sample.stop(metrics.timer("hapax.blob.requests", "operation", operation, "outcome", outcome));
    }
  }

  private void requireUp() {
    if (!isUp()) {
      throw Refusal.unavailable("this node cannot reach the blob store");
    }
  }
}
