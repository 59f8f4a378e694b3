package dev.hapax.ingest.operations.upload;

import static java.util.Objects.requireNonNull;

import dev.hapax.cluster.Retry;
import dev.hapax.messaging.Waiting;
import dev.hapax.protocol.calls.PageToStore;
import dev.hapax.protocol.calls.Released;
import dev.hapax.protocol.recipe.SegmentRef;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;

/**
 * Takes an upload's windows from their offers to the catalog. They overlap, but commit in order.
 */
final class WindowCommitter {
  private static final Duration TIMEOUT = Duration.ofMinutes(10);

  /** How far a window has got, for the one after it. */
  record Stages(CompletableFuture<Boolean> sealed, CompletableFuture<Boolean> committed) {
    Stages() {
      this(new CompletableFuture<>(), new CompletableFuture<>());
    }

    static Stages passed() {
      return new Stages(
          CompletableFuture.completedFuture(true), CompletableFuture.completedFuture(true));
    }
  }

  /** A window's page, stored, and the oldest generation that it rests on. */
  private record Leaf(SegmentRef page, long generation) {}

  private final SegmentSender segments;
  private final UploadHold hold;

  /** A later window may share chunks with one that was stored again, and so got other addresses. */
  private final AtomicInteger storedAgain = new AtomicInteger();

  private volatile List<SegmentRef> tops = List.of();

  WindowCommitter(SegmentSender segments, UploadHold hold) {
    this.segments = segments;
    this.hold = hold;
  }

  void commit(OpenWindow window, Stages before, Stages own) {
    try {
      window.store();
      Waiting.get(before.sealed(), TIMEOUT, "an earlier part of the upload");
      int seen = storedAgain.get();
      PageToStore page = window.seal();
      own.sealed().complete(true);
      Leaf leaf = store(window, page);
      Waiting.get(before.committed(), TIMEOUT, "an earlier part of the upload");
      hold(window, seen == storedAgain.get() ? leaf : store(window, window.seal()));
      holdParents(window.release());
      own.committed().complete(true);
    } catch (RuntimeException e) {
      own.sealed().completeExceptionally(e);
      own.committed().completeExceptionally(e);
      throw e;
    }
  }

  private void hold(OpenWindow window, Leaf first) {
    var latest = new AtomicReference<>(first);
    Retry.whileOutdated(
        () -> {
          Leaf leaf = requireNonNull(latest.get());
          hold.keep(
              Stream.concat(tops.stream(), Stream.of(leaf.page())).toList(), leaf.generation());
          return leaf;
        },
        () -> {
          window.store();
          PageToStore page = window.seal();
          storedAgain.incrementAndGet();
          latest.set(store(window, page));
        });
  }

  /** What lies below new parents is held already, so only they may have to be stored again. */
  private void holdParents(Released released) {
    tops = released.getTopsList();
    if (released.getPagesCount() > 0) {
      Retry.whileOutdated(
          () -> {
            hold.keep(tops, segments.storePages(released.getPagesList()));
            return released;
          },
          () -> {});
    }
  }

  private Leaf store(OpenWindow window, PageToStore page) {
    long generation = Math.min(window.generation(), segments.storePages(List.of(page)));
    return new Leaf(
        SegmentRef.newBuilder().setSlot(page.getSlot()).setId(page.getSegment().getId()).build(),
        generation);
  }
}
