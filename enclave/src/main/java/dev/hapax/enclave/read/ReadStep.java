package dev.hapax.enclave.read;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import dev.hapax.enclave.recipe.Extent;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.Plan;
import dev.hapax.protocol.recipe.Extents;
import dev.hapax.protocol.recipe.Page;
import dev.hapax.protocol.recipe.SegmentRef;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/** A list of extents, and the segments that must be decrypted to join them. */
final class ReadStep implements Step {
  /** The extent's bytes from {@code skip} on, or a literal. */
  private record Slice(Extent extent, int skip, int length, ByteString literal) {
    Slice(Extent extent, int skip, int length) {
      this(extent, skip, length, ByteString.EMPTY);
    }
  }

  /** This estimates a slice's memory, with its extent, its address and its share of the map. */
  private static final long SLICE_BYTES = 200;

  private static final ByteString ZEROS = Bytes.wrap(new byte[64 * 1024]);

  private final List<Slice> slices = new ArrayList<>();

  /** Each segment's positions in {@link #slices}. It is sorted to hide the order of first use. */
  private final Map<ShardSegment, List<Integer>> bySegment = new TreeMap<>();

  /**
   * The segments that the cache has counted as read. If a repeat counted again, the host could
   * count the repeats until an eviction, and so learn the sizes of the chunks that the step takes.
   */
  private final Set<ShardSegment> counted = ConcurrentHashMap.newKeySet();

  private final boolean hasChecksums;
  private int length;

  /** The part of the step's bytes that is returned. */
  private Range sent = new Range(0, Integer.MAX_VALUE);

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
    hasChecksums = true;
    for (PageWalk.Node leaf : leaves) {
      Range own = new Range(leaf.start(), leaf.end()).within(wanted);
      if (own.length() > 0
          && !add(
              leaf.page(), own.start() - leaf.start(), (int) own.length(), shards, maxSegments)) {
        return;
      }
    }
  }

  /** Covers whole extents. */
  ReadStep(List<Extent> extents, int shards, boolean hasChecksums) {
    this.hasChecksums = hasChecksums;
    extents.forEach(extent -> add(new Slice(extent, 0, extent.length()), shards));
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
      counted.addAll(bySegment.keySet());
    }
    return this;
  }

  int segments() {
    return bySegment.size();
  }

  /** Returns whether all wanted bytes fitted. */
  private boolean add(Page leaf, long offset, int wanted, int shards, int maxSegments) {
    if (leaf.hasLiteral()) {
      ByteString bytes = leaf.getLiteral().substring((int) offset, (int) offset + wanted);
      add(new Slice(Extent.zeros(wanted), 0, wanted, Bytes.detach(bytes)), shards);
      return true;
    }
    Extents columns = leaf.getExtents();
    int row = 0;
    long skip = offset;
    while (skip >= columns.getLengths(row)) {
      skip -= columns.getLengths(row++);
    }
    for (int left = wanted; left > 0; skip = 0) {
      Extent extent = Extent.at(columns, row++);
      if (!extent.isZeros()
          && bySegment.size() == maxSegments
          && !bySegment.containsKey(ShardSegment.with(extent.address(), shards))) {
        return false;
      }
      var slice = new Slice(extent, (int) skip, Math.min(extent.length() - (int) skip, left));
      add(slice, shards);
      left -= slice.length();
    }
    return true;
  }

  private void add(Slice slice, int shards) {
    if (!slice.extent().isZeros()) {
      bySegment
          .computeIfAbsent(
              ShardSegment.with(slice.extent().address(), shards), _ -> new ArrayList<>())
          .add(slices.size());
    }
    slices.add(slice);
    length += slice.length();
  }

  @Override
  public long heldBytes() {
    return slices.stream().mapToLong(it -> SLICE_BYTES + it.literal().size()).sum();
  }

  @Override
  public Plan.Step describe(long id) {
    Plan.Step.Builder step =
        Plan.Step.newBuilder().setId(id).setLength((int) Math.min(length, sent.length()));
    bySegment.forEach((segment, own) ->
        step.addSegments(
            SegmentRef.newBuilder()
                .setSlot(slices.get(own.getFirst()).extent().address().slot())
                .setId(segment.id())));
    return step.build();
  }

  /** The result points into the decrypted segments, so the reply is the only copy. */
  @Override
  public ByteString assemble(SegmentCache segments, List<ByteString> bodies) {
    Refusal.require(bodies.size() == bySegment.size(), "the step needs one body for each segment");
    ByteString[] found = new ByteString[slices.size()];
    Iterator<ByteString> body = bodies.iterator();
    bySegment.forEach((segment, own) -> {
      int taken = own.stream().mapToInt(it -> slices.get(it).length()).sum();
      List<ByteBuffer> chunks =
          segments.open(segment, body.next(), counted.contains(segment) ? 0 : taken);
      counted.add(segment);
      try {
        // Small shares are copied, or a scattered step would hold many times its length.
        boolean usesLittle = 2 * taken < chunks.stream().mapToInt(ByteBuffer::remaining).sum();
        for (int slice : own) {
          ByteString bytes = checked(slices.get(slice), chunks);
          found[slice] = usesLittle ? Bytes.detach(bytes) : bytes;
        }
      } catch (Refusal damaged) {
        segments.forget(segment);
        throw damaged;
      }
    });
    List<ByteString> data = new ArrayList<>();
    for (int i = 0; i < found.length; i++) {
      Slice slice = slices.get(i);
      if (!slice.extent().isZeros() || !slice.literal().isEmpty()) {
        data.add(slice.literal().isEmpty() ? found[i] : slice.literal());
        continue;
      }
      for (int left = slice.length(); left > 0; left -= ZEROS.size()) {
        data.add(ZEROS.substring(0, Math.min(left, ZEROS.size())));
      }
    }
    return ByteString.copyFrom(data)
        .substring((int) sent.start(), (int) Math.min(length, sent.end()));
  }

  /** The AEAD stops the host. This check stops a bug of our own from returning wrong data. */
  private ByteString checked(Slice slice, List<ByteBuffer> chunks) {
    Extent extent = slice.extent();
    int ordinal = extent.address().ordinal();
    if (ordinal < chunks.size()
        && extent.offset() + extent.length() <= chunks.get(ordinal).remaining()) {
      ByteBuffer bytes = chunks.get(ordinal).slice(extent.offset(), extent.length());
      if (!hasChecksums || Extent.checksumOf(bytes) == extent.checksum()) {
        return UnsafeByteOperations.unsafeWrap(
            bytes.array(), bytes.arrayOffset() + slice.skip(), slice.length());
      }
    }
    throw Refusal.damaged("a chunk is not the one that its page describes");
  }
}
