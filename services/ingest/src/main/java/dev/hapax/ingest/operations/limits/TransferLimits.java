package dev.hapax.ingest.operations.limits;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.google.protobuf.ByteString;
import dev.hapax.messaging.Waiting;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.VolumeLimits;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/**
 * The memory and permits that a node's transfers share. The sizes follow the heap, so no number of
 * clients can exhaust it: past a limit a transfer slows down, waits, or is refused.
 */
public final class TransferLimits {
  /** A transfer may hold this many bytes without a reservation. */
  public static final int BASE_BYTES = 256 * 1024;

  private static final Duration PERMIT_TIMEOUT = Duration.ofSeconds(10);

  private static final Duration MEMORY_TIMEOUT = Duration.ofMinutes(5);

  /** Each comparison holds its parent's leaves in the enclave, which has room for this many. */
  private static final int COMPARISONS = 8;

  private final Semaphore uploadBytes;
  private final Semaphore awaitedBytes;
  private final LoadingCache<ByteString, Semaphore> awaitedByTenant;

  /** A tenant's first stride is exempt from this pool, so a few tenants cannot starve others. */
  private final Semaphore furtherStrides;

  private final LoadingCache<ByteString, Semaphore> firstStrides =
      Caffeine.newBuilder().weakValues().build(_ -> new Semaphore(Limits.SEALED_STRIDE_BYTES));
  private final Semaphore downloadBytes;
  private final Semaphore uploads;
  private final Semaphore downloads;
  private final Semaphore sessions;

  private final Semaphore comparisons = new Semaphore(COMPARISONS, true);

  private final LoadingCache<ByteString, Semaphore> comparisonsByTenant =
      Caffeine.newBuilder().weakValues().build(_ -> new Semaphore(COMPARISONS / 2, true));

  private final int transfers;
  private final int allDownloadBytes;

  public TransferLimits(long heapBytes) {
    // The enclave has a limit of its own, and holds up to 1.7 times a tar of tiny files.
    int share = Math.clamp(heapBytes / 5, 8 << 20, (int) (Limits.MAX_UPLOAD_MEMORY / 2));
    // With this limit, uploads that are too small to flush can never hold the whole share.
    transfers = share / 3 / BASE_BYTES;
    uploadBytes = new Semaphore(share, true);
    int awaited = Math.max(share / 2, VolumeLimits.MAX_WRITE_BYTES);
    awaitedBytes = new Semaphore(awaited, true);
    awaitedByTenant =
        Caffeine.newBuilder()
            .weakValues()
            .build(_ -> new Semaphore(Math.max(awaited / 2, VolumeLimits.MAX_WRITE_BYTES), true));
    furtherStrides = new Semaphore(awaited / 2, true);
    allDownloadBytes = share / 3;
    downloadBytes = new Semaphore(allDownloadBytes);
    uploads = new Semaphore(transfers, true);
    downloads = new Semaphore(transfers, true);
    sessions = new Semaphore(transfers, true);
  }

  /** The permission to run one transfer or session. */
  public interface Permit extends AutoCloseable {
    @Override
    void close();
  }

  public Permit startUpload() {
    return acquire(uploads, "other uploads to finish");
  }

  /** Runs a window's comparison with its parent. One tenant may have half of those that run. */
  public <T> T compare(ByteString tenantId, Supplier<T> comparison) {
    String what = "other uploads to read their parents";
    try (Permit _ = acquire(comparisonsByTenant.get(tenantId), what);
        Permit _ = acquire(comparisons, what)) {
      return comparison.get();
    }
  }

  public Permit startDownload() {
    return acquire(downloads, "other downloads to finish");
  }

  /** An attested session buffers a few blocks even between its transfers. */
  public Permit startSession() {
    return acquire(sessions, "other sessions to end");
  }

  /** Returns whether tenants are moving data, so that jobs should hold back. */
  public boolean isBusy() {
    return uploads.availablePermits() < transfers || downloads.availablePermits() < transfers;
  }

  /** Returns the pool for bytes that the enclave holds until their window is committed. */
  public Semaphore uploadBytes() {
    return uploadBytes;
  }

  /**
   * Reserves upload memory for bytes that a client has yet to send. Slow clients can hold only half
   * of the upload memory, and one tenant's clients a quarter.
   */
  public Reservation reserve(ByteString tenantId, int bytes) {
    var awaited = new Reservation(bytes);
    try {
      for (Semaphore pool : List.of(awaitedByTenant.get(tenantId), awaitedBytes, uploadBytes)) {
        Waiting.acquire(pool, bytes, MEMORY_TIMEOUT, "memory for uploads");
        awaited.pools.add(pool);
      }
      return awaited;
    } catch (Refusal refusal) {
      awaited.close();
      throw refusal;
    }
  }

  /** Returns whether a tenant that is within its own share waits for what slow clients hold. */
  public boolean isAwaitedMemoryScarce() {
    return awaitedBytes.hasQueuedThreads();
  }

  public StrideReservation stridesOf(ByteString tenantId) {
    return new StrideReservation(awaitedByTenant.get(tenantId), firstStrides.get(tenantId));
  }

  /**
   * The reservation for a sealed upload's open stride, whose bytes cannot move on until the client
   * has sent them all. They count as awaited bytes and as upload memory. It is not thread-safe.
   */
  public final class StrideReservation {
    private final Semaphore ofTenant;
    private final Semaphore first;
    private final Deque<Semaphore> held = new ArrayDeque<>();

    private StrideReservation(Semaphore ofTenant, Semaphore first) {
      this.ofTenant = ofTenant;
      this.first = first;
    }

    public void begin(Runnable beforeWaiting) {
      take(ofTenant, beforeWaiting);
      if (first.tryAcquire(Limits.SEALED_STRIDE_BYTES)) {
        held.add(first);
      } else {
        take(furtherStrides, beforeWaiting);
      }
      take(awaitedBytes, beforeWaiting);
    }

    /** Returns whether a tenant that is within its own share waits for what this upload holds. */
    public boolean areScarce() {
      return held.stream().anyMatch(it -> !it.equals(ofTenant) && it.hasQueuedThreads());
    }

    private void take(Semaphore pool, Runnable beforeWaiting) {
      if (pool.hasQueuedThreads() || !pool.tryAcquire(Limits.SEALED_STRIDE_BYTES)) {
        beforeWaiting.run();
        Waiting.acquire(pool, Limits.SEALED_STRIDE_BYTES, MEMORY_TIMEOUT, "memory for uploads");
      }
      held.add(pool);
    }

    public void end() {
      while (!held.isEmpty()) {
        held.remove().release(Limits.SEALED_STRIDE_BYTES);
      }
    }
  }

  /** Memory that is reserved for a client's bytes. It is not thread-safe. */
  public static final class Reservation implements AutoCloseable {
    private final List<Semaphore> pools = new ArrayList<>();
    private int held;

    private Reservation(int held) {
      this.held = held;
    }

    public void keep(int bytes) {
      pools.forEach(pool -> pool.release(held - bytes));
      held = bytes;
    }

    @Override
    public void close() {
      keep(0);
    }
  }

  /** Returns the pool for bytes that are read ahead of a client. */
  public Semaphore downloadBytes() {
    return downloadBytes;
  }

  /** Returns whether a third of that pool would be left for other reads. */
  public boolean hasMuchDownloadMemory() {
    return downloadBytes.availablePermits() > allDownloadBytes / 3;
  }

  private static Permit acquire(Semaphore permits, String what) {
    Waiting.acquire(permits, 1, PERMIT_TIMEOUT, what);
    return permits::release;
  }
}
