package dev.hapax.sdk.volume;

import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.volume.Run;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The writes that the server does not have yet, in batches that are committed in order. A failed
 * batch is sent again for as long as that can help. Callers must hold the disk's lock.
 */
final class WriteBack {
  /** With two senders, one batch is committed while the next one's blocks are stored. */
  private static final int SENDERS = 2;

  /** The batches, including the one that is filling, take up to 48 MiB. */
  private static final int MAX_BATCHES = SENDERS + 1;

  private static final Duration MAX_AGE = Duration.ofSeconds(1);
  private static final Set<Reason> NO_ROOM =
      Set.of(Reason.QUOTA_EXCEEDED, Reason.INSUFFICIENT_STORAGE);

  /** The volume was fenced, removed or revoked. After any other failure a retry may succeed. */
  private static final Set<Reason> FINAL =
      Set.of(Reason.CONFLICT, Reason.NOT_FOUND, Reason.UNAUTHENTICATED, Reason.FORBIDDEN);

  private final BlockStore store;
  private final ReentrantLock lock;
  private final Condition work;
  private final Condition progress;
  private final Consumer<Batch> onCommit;
  private final Consumer<String> notices;

  /** The pending batches, oldest first. The first has the number {@link #committed}. */
  private final List<Batch> batches = new ArrayList<>();

  private long committed;

  /** Batches below this number take no more writes, and have a sender. */
  private long taken;

  /** A flush is waiting for the batches below this number. */
  private long due;

  /** The reason why the oldest batch is not committed yet. */
  private Optional<Refusal> lastFailure = Optional.empty();

  private Optional<Refusal> fatal = Optional.empty();

  /** {@code onCommit} runs under the lock, as the batch is removed. */
  WriteBack(
      BlockStore store, ReentrantLock lock, Consumer<Batch> onCommit, Consumer<String> notices) {
    this.store = store;
    this.lock = lock;
    this.onCommit = onCommit;
    this.notices = notices;
    work = lock.newCondition();
    progress = lock.newCondition();
  }

  void start() {
    for (int i = 0; i < SENDERS; i++) {
      Thread.ofPlatform().daemon().name("volume-writer").start(this::send);
    }
  }

  /** Returns the block's pending bytes, or null if there are none. */
  byte @Nullable [] get(long block) {
    for (Batch batch : batches.reversed()) {
      byte[] bytes = batch.get(block);
      if (bytes != null) {
        return bytes;
      }
    }
    return null;
  }

  /** Returns the runs of all pending batches, oldest first. */
  List<Run> runs() {
    return batches.stream().flatMap(it -> it.runs().stream()).toList();
  }

  /** Returns a batch with room for one more change. It may release the lock to wait for one. */
  Batch withRoom(boolean freesSpace, Deadline deadline) {
    while (true) {
      requireUsable(!freesSpace);
      if (end() > taken && !batches.getLast().isFull()) {
        return batches.getLast();
      }
      // If the server is full, only a trim can unblock the batches, so one more is allowed.
      if (batches.size() < MAX_BATCHES + (lacksRoom() ? 1 : 0)) {
        batches.add(new Batch());
        work.signalAll();
      } else {
        requireUsable(true);
        deadline.await(progress, () -> lastFailure);
      }
    }
  }

  void flush(Deadline deadline) {
    long target = end();
    due = Math.max(due, target);
    work.signalAll();
    // An earlier refusal may be out of date, so the flush waits for a fresh one.
    Optional<Refusal> before = lastFailure;
    requireUsable(false);
    for (int refusals = 0; committed < target; ) {
      deadline.await(progress, () -> lastFailure);
      refusals += lastFailure.equals(before) ? 0 : 1;
      requireUsable(refusals > (before.isEmpty() ? 0 : 1));
      before = lastFailure;
    }
  }

  void requireUsable(boolean needsRoom) {
    Optional<Refusal> cause = fatal.or(() -> lastFailure.filter(_ -> needsRoom && lacksRoom()));
    if (cause.isPresent()) {
      throw new Refusal(cause.get().reason(), cause.get().getMessage(), cause.get());
    }
  }

  /** Makes every request fail from now on. */
  void stop(Refusal cause) {
    fatal = fatal.or(() -> Optional.of(cause));
    work.signalAll();
    progress.signalAll();
  }

  private long end() {
    return committed + batches.size();
  }

  private boolean lacksRoom() {
    return lastFailure.filter(it -> NO_ROOM.contains(it.reason())).isPresent();
  }

  private void send() {
    lock.lock();
    try {
      while (fatal.isEmpty()) {
        long waitNanos =
            taken == end()
                ? Long.MAX_VALUE
                : taken < Math.max(due, end() - 1)
                    ? 0
                    : MAX_AGE.toNanos() - (System.nanoTime() - batches.getLast().startedNanos);
        if (waitNanos > 0) {
          var _ = work.awaitNanos(waitNanos);
        } else {
          commit(taken++);
        }
      }
    } catch (InterruptedException | RuntimeException e) {
      stop(new Refusal(Reason.INTERNAL, "the volume's writer has failed: " + e, e));
    } finally {
      lock.unlock();
    }
  }

  private void commit(long number) {
    Batch batch = batches.get((int) (number - committed));
    for (int failures = 0; fatal.isEmpty(); failures++) {
      Optional<Refusal> failure =
          batch.isEmpty() ? Optional.empty() : attempt(number, batch, failures);
      awaitTurn(number);
      if (failure.isEmpty() && fatal.isEmpty()) {
        lastFailure.ifPresent(_ -> notices.accept("Writes reach the server again."));
        lastFailure = Optional.empty();
        onCommit.accept(batches.removeFirst());
        committed++;
        progress.signalAll();
        return;
      }
      failure.ifPresent(it -> recordFailure(it, number));
    }
  }

  private Optional<Refusal> attempt(long number, Batch batch, int failures) {
    // Later trims go ahead of a batch that lacks space. They are sent again in their own turn.
    List<Run> trims = List.of();
    if (lacksRoom() && number == committed) {
      var ahead = new Batch();
      batches
          .subList(1, batches.size())
          .forEach(later -> {
            batch.takeZerosOf(later);
            ahead.takeZerosOf(later);
          });
      trims = ahead.runs();
    }
    lock.unlock();
    try {
      Deadline.pauseAfter(failures);
      if (!trims.isEmpty()) {
        store.write(trims, List.of(), () -> {});
      }
      store.write(
          batch.runs(),
          batch.blocks(),
          () -> {
            lock.lock();
            try {
              awaitTurn(number);
              requireUsable(false);
            } finally {
              lock.unlock();
            }
          });
      return Optional.empty();
    } catch (Refusal refusal) {
      return Optional.of(refusal);
    } finally {
      lock.lock();
    }
  }

  private void awaitTurn(long number) {
    while (committed < number && fatal.isEmpty()) {
      progress.awaitUninterruptibly();
    }
  }

  private void recordFailure(Refusal failure, long number) {
    Reason reason = failure.reason();
    if (FINAL.contains(reason)) {
      if (fatal.isEmpty()) {
        notices.accept("Writes fail from now on: " + failure.getMessage());
      }
      stop(failure);
    } else if (reason != Reason.OUTDATED && number == committed) {
      if (lastFailure.isEmpty()) {
        notices.accept("Writes wait: " + failure.getMessage());
      }
      lastFailure = Optional.of(failure);
      progress.signalAll();
    }
  }
}
