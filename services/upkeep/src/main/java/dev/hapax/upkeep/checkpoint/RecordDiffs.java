package dev.hapax.upkeep.checkpoint;

import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.catalog.Records;
import java.util.Iterator;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compares and combines runs of catalog records that are in key order, without holding them in
 * memory. A change is the new record, or a key without a value for one that was deleted.
 */
public final class RecordDiffs {
  private static final int BATCH_BYTES = 512 * 1024;
  private static final int BATCH_RECORDS = 2000;

  /** What the two runs have under one key. */
  private record Pair(Records.@Nullable Entry old, Records.@Nullable Entry next) {}

  private final Iterator<Records.Entry> olds;
  private final Iterator<Records.Entry> nexts;
  private Records.@Nullable Entry old;
  private Records.@Nullable Entry next;

  private RecordDiffs(Iterator<Records.Entry> olds, Iterator<Records.Entry> nexts) {
    this.olds = olds;
    this.nexts = nexts;
  }

  /** Returns the changes that turn the first run into the second. */
  public static Iterator<Records.Entry> between(
      Iterator<Records.Entry> from, Iterator<Records.Entry> to) {
    return pairs(from, to)
        .filter(it -> !Objects.equals(it.old(), it.next()))
        .map(it ->
            it.next() != null
                ? it.next()
                : Records.Entry.newBuilder()
                    .setKey(Objects.requireNonNull(it.old()).getKey())
                    .build())
        .iterator();
  }

  static Iterator<Records.Entry> apply(
      Iterator<Records.Entry> base, Iterator<Records.Entry> changes) {
    return pairs(base, changes)
        .map(it -> Objects.requireNonNullElse(it.next(), it.old()))
        .filter(it -> !it.getValue().isEmpty())
        .iterator();
  }

  /** Takes as many records as make one part of a checkpoint, or one command. */
  static Records nextBatch(Iterator<Records.Entry> records) {
    Records.Builder batch = Records.newBuilder();
    for (int bytes = 0;
        bytes < BATCH_BYTES && batch.getEntriesCount() < BATCH_RECORDS && records.hasNext(); ) {
      Records.Entry entry = records.next();
      batch.addEntries(entry);
      bytes += entry.getSerializedSize();
    }
    return batch.build();
  }

  private static Stream<Pair> pairs(Iterator<Records.Entry> olds, Iterator<Records.Entry> nexts) {
    return Stream.generate(new RecordDiffs(olds, nexts)::nextPair)
        .takeWhile(it -> it.old() != null || it.next() != null);
  }

  private Pair nextPair() {
    if (old == null && olds.hasNext()) {
      old = olds.next();
    }
    if (next == null && nexts.hasNext()) {
      next = nexts.next();
    }
    int order = old == null || next == null ? 0 : Bytes.compare(old.getKey(), next.getKey());
    var pair = new Pair(order <= 0 ? old : null, order >= 0 ? next : null);
    old = order <= 0 ? null : old;
    next = order >= 0 ? null : next;
    return pair;
  }
}
