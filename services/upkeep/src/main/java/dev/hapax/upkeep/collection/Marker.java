package dev.hapax.upkeep.collection;

import com.google.protobuf.ByteString;
import dev.hapax.cluster.damage.Damage;
import dev.hapax.cluster.damage.DamageReports;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.catalog.Checkpoint;
import dev.hapax.protocol.catalog.Records;
import dev.hapax.protocol.jobs.Exemption;
import dev.hapax.protocol.shard.Marks;
import dev.hapax.upkeep.checkpoint.CheckpointStore;
import dev.hapax.upkeep.checkpoint.Checkpointer;
import dev.hapax.upkeep.checkpoint.RecordDiffs;
import dev.hapax.upkeep.jobs.Progress;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Marks all that the kept checkpoints need. The newest is the catalog as of this cycle. */
final class Marker implements RootWalker.Listener {
  private final CheckpointStore store;
  private final ClusterMarkSet markSet;
  private final DamageReports.Batch reports;
  private final Progress progress;

  private final Exemptions exemptions = new Exemptions();

  /** What only older checkpoints hold has been deleted, so its damage is not reported. */
  private boolean isInNewest;

  Marker(CheckpointStore store, ClusterMarkSet markSet, DamageReports reports, Progress progress) {
    this.store = store;
    this.markSet = markSet;
    this.reports = reports.batchOf(0);
    this.progress = progress;
  }

  /**
   * Walks only what differs from the next newer checkpoint. Returns the zones in which it could not
   * mark everything.
   */
  List<Exemption> mark(Checkpointer.Roots roots, RootWalker walker) {
    for (long number : roots.damaged()) {
      exemptions.addToEveryZone(Bytes.of(number));
      progress.add("damagedCheckpoints", 1);
    }
    List<Checkpoint> checkpoints = roots.whole();
    Set<Long> numbers = checkpoints.stream().map(Checkpoint::getNumber).collect(Collectors.toSet());
    for (int i = 0; i < checkpoints.size(); i++) {
      isInNewest = i == 0;
      Checkpoint checkpoint = checkpoints.get(i);
      for (int partition = 0; partition < checkpoint.getPartsCount(); partition++) {
        RecordDiffs.between(
                isInNewest
                    ? Collections.emptyIterator()
                    : toMark(checkpoints.get(i - 1), partition, numbers),
                toMark(checkpoint, partition, numbers))
            .forEachRemaining(walker::add);
      }
      walker.flush();
    }
    reports.send();
    return exemptions.toList();
  }

  @Override
  public boolean found(Map<Integer, Marks> marks) {
    markSet.mark(marks);
    return true;
  }

  @Override
  public boolean wantsSenders() {
    return true;
  }

  @Override
  public void damaged(Damage damage) {
    if (isInNewest) {
      reports.add(damage);
      progress.add("damagedRecipes", 1);
    }
  }

  @Override
  public void cannotFollow(ByteString zoneId, ByteString cause) {
    exemptions.add(zoneId, cause);
  }

  /** If a differential checkpoint's base is marked too, only the changes need marking. */
  private Iterator<Records.Entry> toMark(Checkpoint checkpoint, int partition, Set<Long> marked) {
    return marked.contains(checkpoint.getBase().getNumber())
        ? store.stored(checkpoint, partition, progress)
        : store.records(checkpoint, partition, progress);
  }
}
