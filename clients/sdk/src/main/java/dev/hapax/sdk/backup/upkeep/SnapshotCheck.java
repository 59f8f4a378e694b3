package dev.hapax.sdk.backup.upkeep;

import dev.hapax.sdk.backup.store.BackupBucket;
import dev.hapax.sdk.backup.store.History;
import dev.hapax.sdk.backup.store.Packs;
import dev.hapax.sdk.backup.store.StoredSnapshot;
import dev.hapax.sdk.backup.tree.BlockWalk;
import dev.hapax.sdk.backup.tree.Trees;

/** A quick check of one snapshot. */
final class SnapshotCheck {
  private SnapshotCheck() {}

  /** Returns whether the snapshot's tree can be read, and the packs cover all its blocks. */
  static boolean isIntact(StoredSnapshot snapshot, BackupBucket bucket) {
    if (History.damageOf(snapshot).isPresent()) {
      return false;
    }
    var packs = new Packs(bucket);
    return BlockWalk.allMatch(
        new Trees(packs), snapshot.body().getRoot().getContent(), packs::holds);
  }
}
