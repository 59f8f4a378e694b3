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
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ObjIntConsumer;

/** A list of rows, and the segments that must be decrypted to join them. */
public final class ReadStep implements Step {
  /** The row's bytes from {@code skip} on, or a literal. */
  private record Slice(Row row, int skip, int length, ByteString literal) {
    Slice(Row row, int skip, int length) {
      this(row, skip, length, ByteString.EMPTY);
    }
  }

  /** An extent that a slice needs, and its place in the slice's row. */
  private record Use(int slice, int at, int ordinal, int offset, int length) {}

  /** What the step takes from one segment. */
  private static final class Share {
    final List<Address> chunks = new ArrayList<>();
    final List<Use> uses = new ArrayList<>();
    int bytes;
  }

  // These estimate the memory of a slice, of a chunk that it names, and of a delta's extent.
  private static final long SLICE_BYTES = 100;
  private static final long CHUNK_BYTES = 150;
  private static final long EXTENT_BYTES = 12;

  private static final ByteString ZEROS = Bytes.wrap(new byte[64 * 1024]);

  private final int shards;
  private final boolean hasChecksums;
  private final List<Slice> slices = new ArrayList<>();
  private final Set<Address> chunks = new HashSet<>();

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

  public ReadStep(int shards, boolean hasChecksums) {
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

  public int length() {
    return length;
  }

  /** Adds a whole row, unless the step would then need too many segments. */
  public boolean add(Row row) {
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
    Set<Address> newChunks = new HashSet<>();
    Map<ShardSegment, Integer> newSegments = new HashMap<>();
    for (Extent extent : slice.row().extents()) {
      Address chunk = extent.address();
      if (!chunks.contains(chunk) && chunk.exists() && newChunks.add(chunk)) {
        newSegments.putIfAbsent(ShardSegment.with(chunk, shards), chunk.slot());
      }
    }
    newSegments.keySet().removeIf(slots::containsKey);
    if (!slots.isEmpty()
        && !newSegments.isEmpty()
        && slots.size() + newSegments.size() > maxSegments) {
      return false;
    }
    chunks.addAll(newChunks);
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
    return assemble(segments, bodies, (_, _) -> {});
  }

  /** Also reports the full length of each chunk that it takes bytes from. */
  public ByteString assemble(
      SegmentCache segments, List<ByteString> bodies, ObjIntConsumer<Address> chunkLengths) {
    Refusal.require(bodies.size() == slots.size(), "the step needs one body for each segment");
    ByteBuffer[] rows = new ByteBuffer[slices.size()];
    Iterator<ByteString> body = bodies.iterator();
    try {
      shares()
          .forEach((segment, share) -> {
            List<ByteBuffer> opened =
                segments.open(segment, body.next(), counted.contains(segment) ? 0 : share.bytes);
            counted.add(segment);
            for (Address chunk : share.chunks) {
              requireDescribed(chunk.ordinal() < opened.size());
              chunkLengths.accept(chunk, opened.get(chunk.ordinal()).remaining());
            }
            take(share, opened, rows);
          });
      return join(rows).substring((int) sent.start(), (int) Math.min(length, sent.end()));
    } catch (Refusal damaged) {
      slots.keySet().forEach(segments::forget);
      throw damaged;
    }
  }

  private Map<ShardSegment, Share> shares() {
    Map<ShardSegment, Share> bySegment = new TreeMap<>();
    Map<Address, Share> byChunk = new HashMap<>();
    for (Address chunk : chunks) {
      Share share = bySegment.computeIfAbsent(ShardSegment.with(chunk, shards), _ -> new Share());
      share.chunks.add(chunk);
      byChunk.put(chunk, share);
    }
    for (int number = 0; number < slices.size(); number++) {
      Slice slice = slices.get(number);
      int at = 0;
      for (Extent extent : slice.row().extents()) {
        Share share = byChunk.get(extent.address());
        if (share != null) {
          share.uses.add(
              new Use(number, at, extent.address().ordinal(), extent.offset(), extent.length()));
          share.bytes += Math.min(extent.length(), slice.length());
        }
        at += extent.length();
      }
    }
    return bySegment;
  }

  private void take(Share share, List<ByteBuffer> opened, ByteBuffer[] rows) {
    // Small shares are copied, or a scattered step would hold many times its length.
    boolean usesLittle = 2 * share.bytes < opened.stream().mapToInt(ByteBuffer::remaining).sum();
    for (Use use : share.uses) {
      ByteBuffer chunk = opened.get(use.ordinal());
      requireDescribed(use.offset() + use.length() <= chunk.remaining());
      if (rows[use.slice()] == null) {
        Row row = slices.get(use.slice()).row();
        if (!usesLittle && !row.isDelta()) {
          rows[use.slice()] = chunk.slice(use.offset(), use.length());
          continue;
        }
        rows[use.slice()] = ByteBuffer.allocate(row.length());
      }
      System.arraycopy(
          chunk.array(),
          chunk.arrayOffset() + use.offset(),
          rows[use.slice()].array(),
          use.at(),
          use.length());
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
        requireDescribed(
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

  private static void requireDescribed(boolean isDescribed) {
    if (!isDescribed) {
      throw Refusal.damaged("a chunk is not the one that its page describes");
    }
  }
}
