package dev.hapax.enclave.read;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import dev.hapax.enclave.recipe.Extent;
import dev.hapax.enclave.recipe.Leaf;
import dev.hapax.enclave.recipe.Row;
import dev.hapax.enclave.segment.Address;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.Plan;
import dev.hapax.protocol.recipe.SegmentRef;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** A list of rows, and the segments that must be decrypted to join them. */
final class ReadStep implements Step {
  /** The row's bytes from {@code skip} on, or a literal. */
  private record Slice(Row row, int skip, int length, ByteString literal) {
    Slice(Row row, int skip, int length) {
      this(row, skip, length, ByteString.EMPTY);
    }
  }

  /**
   * A chunk's bytes. They are copied if the step uses little of the segment that they keep alive.
   */
  private record Opened(ByteBuffer bytes, boolean mustCopy) {}

  // These estimate the memory of a slice, of a chunk that it names, and of a delta's extent.
  private static final long SLICE_BYTES = 100;
  private static final long CHUNK_BYTES = 150;
  private static final long EXTENT_BYTES = 12;

  private static final ByteString ZEROS = Bytes.wrap(new byte[64 * 1024]);

  private final int shards;
  private final boolean hasChecksums;
  private final List<Slice> slices = new ArrayList<>();

  /** The number of bytes that the step takes from each chunk. */
  private final Map<Address, Integer> chunks = new HashMap<>();

  /** A slot of each segment. The map is sorted to hide the order of first use. */
  private final Map<ShardSegment, Integer> slots = new TreeMap<>();

  /**
   * The segments that the cache has counted as read. If a repeat counted again, the host could
   * count the repeats until an eviction, and so learn the sizes of the chunks that the step takes.
   */
  private final Set<ShardSegment> counted = ConcurrentHashMap.newKeySet();

  private int length;

  /** The part of the step's bytes that is returned. */
  private Range sent = new Range(0, Integer.MAX_VALUE);

  ReadStep(int shards, boolean hasChecksums) {
    this.shards = shards;
    this.hasChecksums = hasChecksums;
  }

  /** Covers the start of the range, as far as the leaves and a limit on segments allow. */
  ReadStep(List<PageWalk.Node> leaves, Range wanted, int shards) {
    // Without a cap, a short step through scattered chunks could need a segment for each.
    this(
        leaves,
        wanted,
        shards,
        Math.clamp(wanted.length() / (32 * 1024), 8, Limits.MAX_STEP_SEGMENTS));
  }

  private ReadStep(List<PageWalk.Node> leaves, Range wanted, int shards, int maxSegments) {
    this(shards, /* hasChecksums= */ true);
    for (PageWalk.Node leaf : leaves) {
      Range own = new Range(leaf.start(), leaf.end()).within(wanted);
      if (own.length() > 0
          && !add(leaf, own.start() - leaf.start(), (int) own.length(), maxSegments)) {
        return;
      }
    }
  }

  /** Plans to decrypt {@code whole} and send a part, unless that needs too many segments. */
  static Optional<ReadStep> of(
      List<PageWalk.Node> leaves, Range whole, Range sent, int shards, boolean isRepeat) {
    var step = new ReadStep(leaves, whole, shards, Limits.MAX_STEP_SEGMENTS);
    step.sent = new Range(sent.start() - whole.start(), sent.end() - whole.start());
    return Optional.of(step.repeated(isRepeat)).filter(it -> it.length == whole.length());
  }

  ReadStep repeated(boolean isRepeat) {
    if (isRepeat) {
      counted.addAll(slots.keySet());
    }
    return this;
  }

  int length() {
    return length;
  }

  /** Adds a whole row, unless the step would then need too many segments. */
  boolean add(Row row) {
    return add(new Slice(row, 0, row.length()), Limits.MAX_STEP_SEGMENTS);
  }

  /** Returns whether all wanted bytes fitted. */
  private boolean add(PageWalk.Node node, long offset, int wanted, int maxSegments) {
    if (node.page().hasLiteral()) {
      ByteString bytes = node.page().getLiteral().substring((int) offset, (int) offset + wanted);
      return add(
          new Slice(Row.of(Extent.zeros(wanted)), 0, wanted, Bytes.detach(bytes)), maxSegments);
    }
    Leaf leaf = node.leaf();
    int number = 0;
    long skip = offset;
    while (skip >= leaf.lengthOf(number)) {
      skip -= leaf.lengthOf(number++);
    }
    for (int left = wanted; left > 0; skip = 0) {
      Row row = leaf.row(number++);
      var slice = new Slice(row, (int) skip, Math.min(row.length() - (int) skip, left));
      if (!add(slice, maxSegments)) {
        return false;
      }
      left -= slice.length();
    }
    return true;
  }

  /** The first row always fits, since no delta names more chunks than any step may have. */
  private boolean add(Slice slice, int maxSegments) {
    Map<Address, Integer> used = new HashMap<>();
    for (Extent extent : slice.row().extents()) {
      used.merge(extent.address(), Math.min(extent.length(), slice.length()), Integer::sum);
    }
    used.keySet().removeIf(chunk -> !chunk.exists());
    Map<ShardSegment, Integer> newSegments = new HashMap<>();
    for (Address chunk : used.keySet()) {
      if (!chunks.containsKey(chunk)) {
        newSegments.putIfAbsent(ShardSegment.with(chunk, shards), chunk.slot());
      }
    }
    newSegments.keySet().removeIf(slots::containsKey);
    if (!slots.isEmpty()
        && !newSegments.isEmpty()
        && slots.size() + newSegments.size() > maxSegments) {
      return false;
    }
    used.forEach((chunk, bytes) -> chunks.merge(chunk, bytes, Integer::sum));
    slots.putAll(newSegments);
    slices.add(slice);
    length += slice.length();
    return true;
  }

  @Override
  public long heldBytes() {
    return CHUNK_BYTES * chunks.size()
        + slices.stream()
            .mapToLong(
                it -> SLICE_BYTES + it.literal().size() + EXTENT_BYTES * it.row().delta().size())
            .sum();
  }

  @Override
  public Plan.Step describe(long id) {
    Plan.Step.Builder step =
        Plan.Step.newBuilder().setId(id).setLength((int) Math.min(length, sent.length()));
    slots.forEach((segment, slot) ->
        step.addSegments(SegmentRef.newBuilder().setSlot(slot).setId(segment.id())));
    return step.build();
  }

  /** The result points into the decrypted segments, so the reply is the only copy. */
  @Override
  public ByteString assemble(SegmentCache segments, List<ByteString> bodies) {
    Refusal.require(bodies.size() == slots.size(), "the step needs one body for each segment");
    ByteBuffer[] rows = new ByteBuffer[slices.size()];
    try {
      Iterator<ByteString> body = bodies.iterator();
      Map<Address, Opened> opened = new HashMap<>();
      int openedBytes = 0;
      for (Map.Entry<ShardSegment, List<Address>> entry : chunksBySegment().entrySet()) {
        int used = entry.getValue().stream().mapToInt(chunks::get).sum();
        boolean isCounted = counted.contains(entry.getKey());
        List<ByteBuffer> all = segments.open(entry.getKey(), body.next(), isCounted ? 0 : used);
        counted.add(entry.getKey());
        int bytes = all.stream().mapToInt(ByteBuffer::remaining).sum();
        for (Address chunk : entry.getValue()) {
          Extent.requireDescribed(chunk.ordinal() < all.size());
          opened.put(chunk, new Opened(all.get(chunk.ordinal()), 2 * used < bytes));
        }
        openedBytes += bytes;
        // Otherwise a scattered step would hold many times its length.
        if (openedBytes > Limits.MAX_STEP_BYTES || !body.hasNext()) {
          take(opened, rows);
          opened.clear();
          openedBytes = 0;
        }
      }
      return join(rows).substring((int) sent.start(), (int) Math.min(length, sent.end()));
    } catch (Refusal damaged) {
      slots.keySet().forEach(segments::forget);
      throw damaged;
    }
  }

  private Map<ShardSegment, List<Address>> chunksBySegment() {
    return chunks.keySet().stream()
        .collect(
            Collectors.groupingBy(
                it -> ShardSegment.with(it, shards), TreeMap::new, Collectors.toList()));
  }

  /** Fills in those parts of the rows that lie in the opened chunks. */
  private void take(Map<Address, Opened> opened, ByteBuffer[] rows) {
    for (int number = 0; number < rows.length; number++) {
      Row row = slices.get(number).row();
      int at = 0;
      for (Extent extent : row.extents()) {
        Opened chunk = opened.get(extent.address());
        if (chunk != null) {
          ByteBuffer bytes = chunk.bytes();
          Extent.requireDescribed(extent.offset() + extent.length() <= bytes.remaining());
          if (!row.isDelta() && !chunk.mustCopy()) {
            rows[number] = bytes.slice(extent.offset(), extent.length());
          } else {
            rows[number] = rows[number] == null ? ByteBuffer.allocate(row.length()) : rows[number];
            int from = bytes.arrayOffset() + extent.offset();
            System.arraycopy(bytes.array(), from, rows[number].array(), at, extent.length());
          }
        }
        at += extent.length();
      }
    }
  }

  private ByteString join(ByteBuffer[] rows) {
    List<ByteString> data = new ArrayList<>();
    for (int i = 0; i < rows.length; i++) {
      Slice slice = slices.get(i);
      if (!slice.literal().isEmpty()) {
        data.add(slice.literal());
      } else if (rows[i] != null) {
        // The AEAD stops the host. This check stops a bug of our own from returning wrong data.
        Extent.requireDescribed(
            !hasChecksums || Extent.checksumOf(rows[i]) == slice.row().whole().checksum());
        data.add(
            UnsafeByteOperations.unsafeWrap(
                rows[i].array(), rows[i].arrayOffset() + slice.skip(), slice.length()));
      } else {
        for (int left = slice.length(); left > 0; left -= ZEROS.size()) {
          data.add(ZEROS.substring(0, Math.min(left, ZEROS.size())));
        }
      }
    }
    return ByteString.copyFrom(data);
  }
}
