package dev.hapax.sdk.backup.create;

import dev.hapax.protocol.backup.Snapshot;
import dev.hapax.sdk.backup.store.History;
import dev.hapax.sdk.backup.store.StoredSnapshot;
import java.util.Optional;

/** Picks the snapshot that a new one is compared with, and shares blocks with. */
final class Parents {
  private Parents() {}

  /**
   * The newest of the same host and paths. Otherwise the nearest other one, since a machine that
   * has been replaced, or a folder that has been moved, still has the same files.
   */
  static Optional<StoredSnapshot> choose(History history, Snapshot label, boolean mayBeOfOthers) {
    StoredSnapshot nearest = null;
    int best = -1;
    for (StoredSnapshot each : history.snapshots().reversed()) {
      if (history.isActive(each) && History.damageOf(each).isEmpty()) {
        boolean hasHost = each.body().getHost().equals(label.getHost());
        boolean hasPaths = each.body().getPathsList().equals(label.getPathsList());
        if (hasHost && hasPaths) {
          return Optional.of(each);
        }
        int likeness = hasPaths ? 2 : hasHost ? 1 : 0;
        if (mayBeOfOthers && likeness > best) {
          nearest = each;
          best = likeness;
        }
      }
    }
    return Optional.ofNullable(nearest);
  }
}
