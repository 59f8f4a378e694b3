package dev.hapax.cli.sync;

import dev.hapax.cli.invocation.Workers;
import dev.hapax.cli.output.Progress;
import dev.hapax.cli.sync.SyncDirection.Difference;
import dev.hapax.protocol.Limits;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Gatherers;
import java.util.stream.Stream;

/** Copies names in batches as far as it can, and the rest one by one. */
record SyncCopier(SyncContext sync, SyncDirection direction, Workers workers, Progress progress) {
  /** The descriptions of this many objects are held at a time. */
  private static final int NAMES_PER_ROUND = 4096;

  /** A batch has its own name, since a failure's message names its item. */
  private record Batch(List<String> names) {
    @Override
    public String toString() {
      return names.getFirst();
    }
  }

  /** Returns the names that have not been copied. */
  Set<String> copy(List<String> names) {
    Set<String> left = ConcurrentHashMap.newKeySet();
    left.addAll(names);
    workers.forEach(
        batchesOf(names, direction::fitsBatch),
        batch ->
            direction
                .copyTogether(batch.names())
                .forEach((name, difference) -> {
                  progress.ofOneFile().accept(direction.sizeOf(name));
                  sync.report().compared(name, difference);
                  left.remove(name);
                }));
    names.stream()
        .filter(left::contains)
        .gather(Gatherers.windowFixed(NAMES_PER_ROUND))
        .forEach(some -> copyOneByOne(some, left));
    return left;
  }

  private void copyOneByOne(List<String> names, Set<String> left) {
    workers.forEach(batchesOf(names, direction::compares), batch -> sync.describe(batch.names()));
    workers.forEach(
        names.stream(),
        name -> {
          Difference difference = direction.copy(name, progress);
          if (difference != Difference.CONTENT) {
            progress.skip(direction.sizeOf(name));
          }
          sync.report().compared(name, difference);
          left.remove(name);
        });
    sync.described().clear();
  }

  private static Stream<Batch> batchesOf(List<String> names, Predicate<String> wanted) {
    return names.stream()
        .filter(wanted)
        .gather(Gatherers.windowFixed(Limits.MAX_BATCH))
        .map(Batch::new);
  }
}
