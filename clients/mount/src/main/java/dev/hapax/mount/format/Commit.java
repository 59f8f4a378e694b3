package dev.hapax.mount.format;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Lamassu's multi-phase commit, for all the segments of some blocks at once. A round writes
 * metadata with the old and the new keys, syncs, writes the blocks, syncs, and writes metadata with
 * the new keys alone. A block that had no key needs no first phase, and one past the published size
 * no sync.
 */
final class Commit {
  /** A block's new key, and where its ciphertext is. */
  private record Change(int slot, ByteString key, int at) {}

  /** One segment's changes. */
  private static final class SegmentChanges {
    final long segment;
    final SortedMap<Long, byte[]> plain;
    final List<Change> remaining = new ArrayList<>();
    byte[] ciphertext = new byte[0];

    SegmentChanges(long segment, SortedMap<Long, byte[]> plain) {
      this.segment = segment;
      this.plain = plain;
    }
  }

  private final Segments segments;
  private final Layout layout;
  private final List<SegmentChanges> pending = new ArrayList<>();

  Commit(Segments segments, NavigableMap<Long, byte[]> blocks) {
    this.segments = segments;
    layout = segments.layout;
    for (Long block = blocks.ceilingKey(0L); block != null; ) {
      long segment = layout.segmentOf(block);
      long end = layout.firstBlockOf(segment + 1);
      pending.add(new SegmentChanges(segment, blocks.subMap(block, end)));
      block = blocks.ceilingKey(end);
    }
  }

  /** On return, the last metadata and the blocks past the published size are not synced yet. */
  void run() throws IOException {
    pending.parallelStream().forEach(this::encrypt);
    while (!pending.isEmpty()) {
      round();
      pending.removeIf(update -> update.remaining.isEmpty());
    }
  }

  private void encrypt(SegmentChanges update) {
    BlockCipher cipher = segments.newCipher();
    update.ciphertext = new byte[update.plain.size() * Layout.BLOCK];
    update.plain.forEach((block, bytes) -> {
      var change =
          new Change(
              layout.slotOf(block), cipher.keyOf(bytes), update.remaining.size() * Layout.BLOCK);
      cipher.apply(change.key(), bytes, 0, update.ciphertext, change.at());
      update.remaining.add(change);
    });
  }

  private void round() throws IOException {
    Map<SegmentChanges, List<Change>> taken = new LinkedHashMap<>();
    Map<Long, Metadata> settled = new TreeMap<>();
    boolean announced = false;
    for (SegmentChanges update : pending) {
      Segments.Segment before = segments.get(update.segment);
      List<ByteString> keys = before.metadata().keys();
      update.remaining.removeIf(change ->
          change.key().equals(BlockCipher.NO_KEY)
              && keys.get(change.slot()).equals(BlockCipher.NO_KEY));
      boolean counts = !segments.isPastPublished(update.segment);
      List<Change> overwrites =
          counts
              ? update.remaining.stream()
                  .filter(it -> !keys.get(it.slot()).equals(BlockCipher.NO_KEY))
                  .toList()
              : List.of();
      List<Change> later =
          overwrites.subList(
              Math.min(overwrites.size(), layout.reservedSlots()), overwrites.size());
      List<Change> now = update.remaining.stream().filter(it -> !later.contains(it)).toList();
      update.remaining.retainAll(later);
      if (!now.isEmpty()) {
        taken.put(update, now);
        settled.put(update.segment, before.metadata().with(keysOf(now)));
        if (counts && (!overwrites.isEmpty() || !before.isStored() || !before.isSettled())) {
          segments.put(
              update.segment,
              before
                  .metadata()
                  .withPendingKeys(
                      keysOf(overwrites.subList(0, overwrites.size() - later.size()))));
          announced = true;
        }
      }
    }
    if (announced) {
      segments.backing.sync();
    }
    for (Map.Entry<SegmentChanges, List<Change>> each : taken.entrySet()) {
      writeBlocks(each.getKey(), each.getValue());
    }
    if (settled.keySet().stream().anyMatch(segment -> !segments.isPastPublished(segment))) {
      segments.backing.sync();
    }
    for (Map.Entry<Long, Metadata> each : settled.entrySet()) {
      segments.put(each.getKey(), each.getValue());
    }
  }

  /** Writes adjacent blocks in one call. */
  private void writeBlocks(SegmentChanges update, List<Change> changes) throws IOException {
    for (int from = 0, to = 1; from < changes.size(); from = to++) {
      while (to < changes.size() && changes.get(to).slot() == changes.get(to - 1).slot() + 1) {
        to++;
      }
      Change first = changes.get(from);
      segments.backing.write(
          layout.blockAt(layout.firstBlockOf(update.segment) + first.slot()),
          ByteBuffer.wrap(update.ciphertext, first.at(), (to - from) * Layout.BLOCK));
    }
  }

  private static Map<Integer, ByteString> keysOf(List<Change> changes) {
    return changes.stream().collect(Collectors.toMap(Change::slot, Change::key));
  }
}
