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
  private static final class Work {
    final long segment;
    final SortedMap<Long, byte[]> plain;
    final List<Change> left = new ArrayList<>();
    byte[] sealed = new byte[0];

    Work(long segment, SortedMap<Long, byte[]> plain) {
      this.segment = segment;
      this.plain = plain;
    }
  }

  private final Segments segments;
  private final Layout layout;
  private final List<Work> works = new ArrayList<>();

  Commit(Segments segments, NavigableMap<Long, byte[]> blocks) {
    this.segments = segments;
    layout = segments.layout;
    for (Long block = blocks.ceilingKey(0L); block != null; ) {
      long segment = layout.segmentOf(block);
      long end = layout.firstBlockOf(segment + 1);
      works.add(new Work(segment, blocks.subMap(block, end)));
      block = blocks.ceilingKey(end);
    }
  }

  /** On return, the last metadata and the blocks past the published size are not synced yet. */
  void run() throws IOException {
    works.parallelStream().forEach(this::encrypt);
    while (!works.isEmpty()) {
      round();
      works.removeIf(work -> work.left.isEmpty());
    }
  }

  private void encrypt(Work work) {
    BlockCipher cipher = segments.newCipher();
    work.sealed = new byte[work.plain.size() * Layout.BLOCK];
    work.plain.forEach((block, bytes) -> {
      var change =
          new Change(layout.slotOf(block), cipher.keyOf(bytes), work.left.size() * Layout.BLOCK);
      cipher.apply(change.key(), bytes, 0, work.sealed, change.at());
      work.left.add(change);
    });
  }

  private void round() throws IOException {
    Map<Work, List<Change>> taken = new LinkedHashMap<>();
    Map<Long, Metadata> settled = new TreeMap<>();
    boolean announced = false;
    for (Work work : works) {
      Segments.Segment before = segments.get(work.segment);
      List<ByteString> keys = before.metadata().keys();
      work.left.removeIf(change ->
          change.key().equals(BlockCipher.NO_KEY)
              && keys.get(change.slot()).equals(BlockCipher.NO_KEY));
      boolean counts = !segments.isPastPublished(work.segment);
      List<Change> overwrites =
          counts
              ? work.left.stream()
                  .filter(it -> !keys.get(it.slot()).equals(BlockCipher.NO_KEY))
                  .toList()
              : List.of();
      List<Change> later =
          overwrites.subList(
              Math.min(overwrites.size(), layout.reservedSlots()), overwrites.size());
      List<Change> now = work.left.stream().filter(it -> !later.contains(it)).toList();
      work.left.retainAll(later);
      if (!now.isEmpty()) {
        taken.put(work, now);
        settled.put(work.segment, before.metadata().with(keysOf(now)));
        if (counts && (!overwrites.isEmpty() || !before.isStored() || !before.isSettled())) {
          segments.put(
              work.segment,
              before
                  .metadata()
                  .announcing(keysOf(overwrites.subList(0, overwrites.size() - later.size()))));
          announced = true;
        }
      }
    }
    if (announced) {
      segments.backing.sync();
    }
    for (Map.Entry<Work, List<Change>> each : taken.entrySet()) {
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
  private void writeBlocks(Work work, List<Change> changes) throws IOException {
    for (int from = 0, to = 1; from < changes.size(); from = to++) {
      while (to < changes.size() && changes.get(to).slot() == changes.get(to - 1).slot() + 1) {
        to++;
      }
      Change first = changes.get(from);
      segments.backing.write(
          layout.blockAt(layout.firstBlockOf(work.segment) + first.slot()),
          ByteBuffer.wrap(work.sealed, first.at(), (to - from) * Layout.BLOCK));
    }
  }

  private static Map<Integer, ByteString> keysOf(List<Change> changes) {
    return changes.stream().collect(Collectors.toMap(Change::slot, Change::key));
  }
}
