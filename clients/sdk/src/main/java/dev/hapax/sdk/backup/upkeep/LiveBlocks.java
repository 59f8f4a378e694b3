package dev.hapax.sdk.backup.upkeep;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Refusal;
import dev.hapax.sdk.backup.store.History;
import dev.hapax.sdk.backup.store.PackFormat;
import dev.hapax.sdk.backup.store.Packs;
import dev.hapax.sdk.backup.store.StoredSnapshot;
import dev.hapax.sdk.backup.tree.BlockWalk;
import dev.hapax.sdk.backup.tree.Trees;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** The blocks and runs that the kept snapshots need. */
final class LiveBlocks {
  private final PackRanges ranges = new PackRanges();
  private final Set<ByteString> runs = new HashSet<>();
  private final Set<String> marked = new HashSet<>();
  private final BlockWalk walk;
  private boolean hasSkipped;

  LiveBlocks(Packs packs) {
    walk = new BlockWalk(new Trees(packs), ranges::add);
  }

  /**
   * Marks the snapshots' blocks. It refuses as damaged if an active snapshot's tree cannot be read,
   * since anything could lie under it. For a forgotten snapshot, it marks what can be read.
   */
  void mark(History history, List<StoredSnapshot> snapshots) {
    Map<Boolean, List<StoredSnapshot>> byActive =
        snapshots.stream()
            .filter(it -> marked.add(it.id()))
            .collect(Collectors.partitioningBy(history::isActive));
    for (StoredSnapshot snapshot : byActive.getOrDefault(true, List.of())) {
      mark(
          snapshot,
          damage -> {
            throw new Refusal(
                damage.reason(),
                "the snapshot %s cannot be read: %s".formatted(snapshot.id(), damage.getMessage()),
                damage);
          });
    }
    byActive.getOrDefault(false, List.of()).stream()
        .filter(it -> History.damageOf(it).isEmpty())
        .forEach(it -> mark(it, _ -> hasSkipped = true));
  }

  /**
   * Returns whether the walk skipped damage. If reused, it would take unmarked folders for marked.
   */
  boolean hasSkipped() {
    return hasSkipped;
  }

  private void mark(StoredSnapshot snapshot, Consumer<Refusal> damaged) {
    runs.add(snapshot.body().getRun());
    walk.walk(snapshot.body().getRoot().getContent(), damaged);
  }

  PackRanges ranges() {
    return ranges;
  }

  /** Returns the runs that made these snapshots or their packs. All of those runs have ended. */
  Set<ByteString> runs() {
    Set<ByteString> all = new HashSet<>(runs);
    ranges.packs().forEach(pack -> all.add(PackFormat.runOf(pack)));
    return all;
  }
}
