package dev.hapax.simulation;

import com.google.protobuf.ByteString;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Checks the grace period: a version that a checkpoint has held stays in one for that long after
 * its deletion. It goes by the time that really passes, whatever the wall clock does.
 */
final class GracePeriodChecker {
  private record Deletion(KeyHistory key, ByteString version, long nanos) {}

  private final Run run;
  private final Model model;
  private final Map<KeyHistory, ByteString> current = new HashMap<>();
  private final List<Deletion> deletions = new ArrayList<>();
  private final Set<ByteString> checkpointed = new HashSet<>();

  /** Some cycle was free to drop what was deleted up to this time. */
  private long releasedUpTo = Long.MIN_VALUE;

  private long skippedNanos;

  GracePeriodChecker(Run run, Model model) {
    this.run = run;
    this.model = model;
  }

  /** The version is empty if the key has none. */
  void noteCurrent(KeyHistory key, ByteString version) {
    ByteString before = current.put(key, version);
    if (before != null && !before.equals(version)) {
      deletions.add(new Deletion(key, before, now()));
    }
  }

  void noteCheckpoint(long number) {
    for (KeyHistory key : model.activeKeys()) {
      List<Write> held = model.asOf(number, key);
      if (held.size() == 1 && !held.getFirst().version.isEmpty()) {
        checkpointed.add(held.getFirst().version);
      }
    }
  }

  /** It counts whether the cycle has succeeded or not. */
  void noteEndOfCycle(Duration grace) {
    releasedUpTo = Math.max(releasedUpTo, now() - grace.toNanos());
  }

  /** The cluster was made to believe that it had run for so long. */
  void noteSkipped(Duration time) {
    skippedNanos += time.toNanos();
  }

  /** A restore loses versions without any deletion. */
  void noteRestore() {
    current.clear();
    deletions.clear();
  }

  void check(Set<ByteString> restorable) {
    for (Deletion deletion : deletions) {
      if (deletion.nanos() > releasedUpTo
          && checkpointed.contains(deletion.version())
          && deletion.key().account.isActive()) {
        Run.check(
            restorable.contains(deletion.version()),
            "no checkpoint has the version of %s that was deleted at %d ms",
            deletion.key(),
            deletion.nanos() / 1_000_000);
        run.tally.count(Event.KEPT_FOR_GRACE);
      }
    }
    checkpointed.addAll(restorable);
  }

  private long now() {
    return run.scheduler.clock().nanos() + skippedNanos;
  }
}
