package dev.hapax.sdk.backup.store;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.backup.LogState;
import dev.hapax.protocol.failure.Reason;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * A bucket's snapshots at one point of its log.
 *
 * <p>A snapshot is gone only once the log has forgotten it and its object has been deleted. The
 * host cannot do the first, and a machine's key cannot do the second.
 *
 * @param snapshots the snapshots, oldest first, including forgotten ones that still exist
 * @param strays objects of runs that lost the race for their record, or were killed before it
 */
public record History(LogState state, List<StoredSnapshot> snapshots, List<StoredSnapshot> strays) {
  /** Returns whether the log lists the snapshot. Only then may a new snapshot share its blocks. */
  public boolean isActive(StoredSnapshot snapshot) {
    return state.getSnapshotsList().contains(snapshot.rawId());
  }

  /** Returns the readable snapshots in order, and reports each active snapshot that is damaged. */
  public List<StoredSnapshot> readAll(BiConsumer<StoredSnapshot, Refusal> damaged) {
    List<StoredSnapshot> readable = new ArrayList<>();
    SmallReads.map(snapshots, it -> Map.entry(it, damageOf(it)))
        .forEachOrdered(read -> {
          if (read.getValue().isEmpty()) {
            readable.add(read.getKey());
          } else if (isActive(read.getKey())) {
            damaged.accept(read.getKey(), read.getValue().get());
          }
        });
    return readable;
  }

  /** Warns of forgotten snapshots that exist, as after an interrupted forget or a forged record. */
  public void warnOfInactive(Consumer<String> notices) {
    Set<ByteString> active = Set.copyOf(state.getSnapshotsList());
    snapshots.stream()
        .filter(it -> !active.contains(it.rawId()))
        .forEach(it ->
            notices.accept(
                "The snapshot %s has been forgotten but not deleted, so its loss would go unnoticed."
                    .formatted(it.id().substring(0, 8))));
  }

  /** Finds a snapshot by its id or a prefix of its id. */
  public StoredSnapshot find(String id) {
    Refusal.require(
        id.matches("\\p{XDigit}{4,32}"), "a snapshot's id has 4 to 32 hex digits, not " + id);
    List<StoredSnapshot> found =
        snapshots.stream().filter(it -> it.id().startsWith(id.toLowerCase(Locale.ROOT))).toList();
    if (found.isEmpty()) {
      throw new Refusal(Reason.NOT_FOUND, "there is no snapshot " + id);
    }
    Refusal.require(found.size() == 1, "the ids of several snapshots start with " + id);
    return found.getFirst();
  }

  public boolean has(StoredSnapshot snapshot) {
    return snapshots.stream().anyMatch(it -> it.rawId().equals(snapshot.rawId()));
  }

  public static Optional<Refusal> damageOf(StoredSnapshot snapshot) {
    try {
      var _ = snapshot.body();
      return Optional.empty();
    } catch (Refusal refusal) {
      refusal.rethrowUnlessDamage();
      return Optional.of(refusal);
    }
  }
}
