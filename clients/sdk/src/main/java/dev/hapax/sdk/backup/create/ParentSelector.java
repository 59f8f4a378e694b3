package dev.hapax.sdk.backup.create;

import dev.hapax.protocol.backup.Snapshot;
import dev.hapax.sdk.backup.store.History;
import dev.hapax.sdk.backup.store.StoredSnapshot;
import java.util.Optional;

/** Picks the snapshot that a new one is compared with, and shares blocks with. */
final class ParentSelector {
  private ParentSelector() {}

  /**
   * Returns the newest snapshot of the same host and paths, or else the most similar snapshot. A
   * machine that was replaced, or a folder that was moved, still has the same files.
   */
  static Optional<StoredSnapshot> choose(
      History history, Snapshot label, boolean allowsOtherSources) {
    StoredSnapshot nearest = null;
    int best = -1;
    for (StoredSnapshot each : history.snapshots().reversed()) {
      if (history.isActive(each) && History.damageOf(each).isEmpty()) {
        boolean hasHost = each.body().getHost().equals(label.getHost());
        boolean hasPaths = each.body().getPathsList().equals(label.getPathsList());
        if (hasHost && hasPaths) {
          return Optional.of(each);
        }
        int similarity = hasPaths ? 2 : hasHost ? 1 : 0;
        if (allowsOtherSources && similarity > best) {
          nearest = each;
          best = similarity;
        }
      }
    }
    return Optional.ofNullable(nearest);
  }
}
