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

/**
 * What all uploads and downloads of a node share. Sizes follow the heap, so that no number of
 * clients can exhaust it: past them a transfer slows down, waits, or is refused.
 */
public final class TransferLimits {
  /** What one transfer may hold without asking. */
  public static final int BASE_BYTES = 256 * 1024;

  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private static final Duration MEMORY_PATIENCE = Duration.ofMinutes(5);

  private final Semaphore uploadBytes;
  private final Semaphore awaitedBytes;
  private final LoadingCache<ByteString, Semaphore> awaitedByTenant;

  /** A tenant's first step needs none of this, so a few tenants cannot take all from the others. */
  private final Semaphore furtherSteps;

  private final LoadingCache<ByteString, Semaphore> firstSteps =
      Caffeine.newBuilder().weakValues().build(_ -> new Semaphore(Limits.SEALED_STEP_BYTES));
  private final Semaphore downloadBytes;
  private final Semaphore uploads;
  private final Semaphore downloads;
  private final Semaphore sessions;
  private final int transfers;

  public TransferLimits(long heapBytes) {
    // The enclave has a limit of its own, and holds up to 1.7 times a tar of tiny files.
    int share = Math.clamp(heapBytes / 5, 8 << 20, (int) (Limits.MAX_UPLOAD_MEMORY / 2));
    // So that uploads too small to flush can never hold all of the share between them.
    transfers = share / 3 / BASE_BYTES;
    uploadBytes = new Semaphore(share, true);
    int awaited = Math.max(share / 2, VolumeLimits.MAX_WRITE_BYTES);
    awaitedBytes = new Semaphore(awaited, true);
    awaitedByTenant =
        Caffeine.newBuilder()
            .weakValues()
            .build(_ -> new Semaphore(Math.max(awaited / 2, VolumeLimits.MAX_WRITE_BYTES), true));
    furtherSteps = new Semaphore(awaited / 2, true);
    downloadBytes = new Semaphore(share / 3);
    uploads = new Semaphore(transfers, true);
    downloads = new Semaphore(transfers, true);
    sessions = new Semaphore(transfers, true);
  }

  /** A place among the running transfers. */
  public interface Turn extends AutoCloseable {
    @Override
    void close();
  }

  public Turn startUpload() {
    return turn(uploads, "other uploads to finish");
  }

  public Turn startDownload() {
    return turn(downloads, "other downloads to finish");
  }

  /** An attested session buffers a few blocks even between its transfers. */
  public Turn startSession() {
    return turn(sessions, "other sessions to end");
  }

  /** Whether tenants are moving data, so that jobs should hold back. */
  public boolean isBusy() {
    return uploads.availablePermits() < transfers || downloads.availablePermits() < transfers;
  }

  /** Bytes fed to the enclave and not yet sealed into a page. */
  public Semaphore uploadBytes() {
    return uploadBytes;
  }

  /**
   * Upload memory for bytes that a client is yet to send. Slow clients can hold only half of it,
   * and one tenant's a quarter.
   */
  public Awaited await(ByteString tenantId, int bytes) {
    var awaited = new Awaited(bytes);
    try {
      for (Semaphore pool : List.of(awaitedByTenant.get(tenantId), awaitedBytes, uploadBytes)) {
        Waiting.acquire(pool, bytes, MEMORY_PATIENCE, "memory for uploads");
        awaited.pools.add(pool);
      }
      return awaited;
    } catch (Refusal refusal) {
      awaited.close();
      throw refusal;
    }
  }

  /** Whether a tenant that is within its own share waits for what slow clients hold. */
  public boolean isAwaitedMemoryScarce() {
    return awaitedBytes.hasQueuedThreads();
  }

  public Steps stepsOf(ByteString tenantId) {
    return new Steps(awaitedByTenant.get(tenantId), firstSteps.get(tenantId));
  }

  /**
   * A sealed upload's bytes cannot move on before its client has sent the rest of their step. So
   * that step counts as awaited, besides its upload memory. For one thread at a time.
   */
  public final class Steps {
    private final Semaphore ofTenant;
    private final Semaphore first;
    private final Deque<Semaphore> held = new ArrayDeque<>();

    private Steps(Semaphore ofTenant, Semaphore first) {
      this.ofTenant = ofTenant;
      this.first = first;
    }

    public void begin(Runnable beforeWaiting) {
      take(ofTenant, beforeWaiting);
      if (first.tryAcquire(Limits.SEALED_STEP_BYTES)) {
        held.add(first);
      } else {
        take(furtherSteps, beforeWaiting);
      }
      take(awaitedBytes, beforeWaiting);
    }

    /** Whether a tenant that is within its own share waits for what this upload holds. */
    public boolean areScarce() {
      return held.stream().anyMatch(it -> !it.equals(ofTenant) && it.hasQueuedThreads());
    }

    private void take(Semaphore pool, Runnable beforeWaiting) {
      if (pool.hasQueuedThreads() || !pool.tryAcquire(Limits.SEALED_STEP_BYTES)) {
        beforeWaiting.run();
        Waiting.acquire(pool, Limits.SEALED_STEP_BYTES, MEMORY_PATIENCE, "memory for uploads");
      }
      held.add(pool);
    }

    public void end() {
      while (!held.isEmpty()) {
        held.remove().release(Limits.SEALED_STEP_BYTES);
      }
    }
  }

  /** For one thread at a time. */
  public static final class Awaited implements AutoCloseable {
    private final List<Semaphore> pools = new ArrayList<>();
    private int held;

    private Awaited(int held) {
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

  /** Bytes read ahead of a client. */
  public Semaphore downloadBytes() {
    return downloadBytes;
  }

  private static Turn turn(Semaphore places, String what) {
    Waiting.acquire(places, 1, PATIENCE, what);
    return places::release;
  }
}
