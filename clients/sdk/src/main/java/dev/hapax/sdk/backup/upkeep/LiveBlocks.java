package dev.hapax.sdk.backup.upkeep;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Refusal;
import dev.hapax.sdk.backup.store.PackFormat;
import dev.hapax.sdk.backup.store.Packs;
import dev.hapax.sdk.backup.store.StoredSnapshot;
import dev.hapax.sdk.backup.tree.BlockWalk;
import dev.hapax.sdk.backup.tree.Trees;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** What the snapshots that stay need. */
final class LiveBlocks {
  private final PackRanges ranges = new PackRanges();
  private final Set<ByteString> runs = new HashSet<>();
  private final Set<String> marked = new HashSet<>();
  private final BlockWalk walk;

  LiveBlocks(Packs packs) {
    walk = new BlockWalk(new Trees(packs), ranges::add);
  }

  /** It refuses as damaged if a tree cannot be read, since anything could lie under it. */
  void mark(List<StoredSnapshot> snapshots) {
    for (StoredSnapshot snapshot : snapshots) {
      if (marked.add(snapshot.id())) {
        runs.add(snapshot.body().getRun());
        walk.walk(
            snapshot.body().getRoot().getContent(),
            damage -> {
              throw new Refusal(
                  damage.reason(),
                  "the snapshot %s cannot be read: %s"
                      .formatted(snapshot.id(), damage.getMessage()),
                  damage);
            });
      }
    }
  }

  PackRanges ranges() {
    return ranges;
  }

  /** Those that have made these snapshots, or packs that they need. All of them have ended. */
  Set<ByteString> runs() {
    Set<ByteString> all = new HashSet<>(runs);
    ranges.packs().forEach(pack -> all.add(PackFormat.runOf(pack)));
    return all;
  }
}
