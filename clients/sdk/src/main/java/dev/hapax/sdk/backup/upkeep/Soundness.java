package dev.hapax.sdk.backup.upkeep;

import dev.hapax.sdk.backup.store.BackupBucket;
import dev.hapax.sdk.backup.store.History;
import dev.hapax.sdk.backup.store.Packs;
import dev.hapax.sdk.backup.store.StoredSnapshot;
import dev.hapax.sdk.backup.tree.BlockWalk;
import dev.hapax.sdk.backup.tree.Trees;
import java.util.concurrent.atomic.AtomicBoolean;

/** A quick check of one snapshot. */
final class Soundness {
  private Soundness() {}

  /** Whether its tree can be read, and the packs have room for all its blocks. */
  static boolean isWhole(StoredSnapshot snapshot, BackupBucket bucket) {
    var isWhole = new AtomicBoolean(History.damageOf(snapshot).isEmpty());
    if (isWhole.get()) {
      var packs = new Packs(bucket);
      new BlockWalk(new Trees(packs), (block, _) -> isWhole.compareAndSet(true, packs.holds(block)))
          .walk(snapshot.body().getRoot().getContent(), _ -> isWhole.set(false));
    }
    return isWhole.get();
  }
}
