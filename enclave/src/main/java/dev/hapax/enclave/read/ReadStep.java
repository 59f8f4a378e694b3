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

/** Extents, and the segments that must be opened to join them. */
final class ReadStep implements Step {
  /** The extent's bytes from {@code skip} on, or a literal. */
  private record Piece(Extent extent, int skip, int length, ByteString literal) {
    Piece(Extent extent, int skip, int length) {
      this(extent, skip, length, ByteString.EMPTY);
    }
  }

  /** About what a piece holds, with its extent, its address and its share of the map. */
  private static final long PIECE_BYTES = 200;

  private static final ByteString ZEROS = Bytes.wrap(new byte[64 * 1024]);

  private final List<Piece> pieces = new ArrayList<>();

  /** Positions in {@link #pieces}. It is sorted, since the order of first use is the object's. */
  private final Map<HeldSegment, List<Integer>> bySegment = new TreeMap<>();

  /**
   * Those whose bytes the cache has counted as read. Counting them again would show their number.
   */
  private final Set<HeldSegment> counted = ConcurrentHashMap.newKeySet();

  private final boolean hasChecksums;
  private int length;

  /** Of its bytes, those that it returns. */
  private Range sent = new Range(0, Integer.MAX_VALUE);

  /** Takes the start of the range, as far as the leaves and a fair number of segments go. */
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

  /** Whole extents. */
  ReadStep(List<Extent> extents, int shards, boolean hasChecksums) {
    this.hasChecksums = hasChecksums;
    extents.forEach(extent -> add(new Piece(extent, 0, extent.length()), shards));
  }

  /** It opens the whole range and returns a part. Empty if that needs too many segments. */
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

  /** Returns whether all of it fitted. */
  private boolean add(Page leaf, long offset, int wanted, int shards, int maxSegments) {
    if (leaf.hasLiteral()) {
      ByteString bytes = leaf.getLiteral().substring((int) offset, (int) offset + wanted);
      add(new Piece(Extent.zeros(wanted), 0, wanted, Bytes.detach(bytes)), shards);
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
          && !bySegment.containsKey(HeldSegment.with(extent.address(), shards))) {
        return false;
      }
      var piece = new Piece(extent, (int) skip, Math.min(extent.length() - (int) skip, left));
      add(piece, shards);
      left -= piece.length();
    }
    return true;
  }

  private void add(Piece piece, int shards) {
    if (!piece.extent().isZeros()) {
      bySegment
          .computeIfAbsent(
              HeldSegment.with(piece.extent().address(), shards), _ -> new ArrayList<>())
          .add(pieces.size());
    }
    pieces.add(piece);
    length += piece.length();
  }

  @Override
  public long heldBytes() {
    return pieces.stream().mapToLong(it -> PIECE_BYTES + it.literal().size()).sum();
  }

  @Override
  public Plan.Step describe(long id) {
    Plan.Step.Builder step =
        Plan.Step.newBuilder().setId(id).setLength((int) Math.min(length, sent.length()));
    bySegment.forEach((segment, own) ->
        step.addSegments(
            SegmentRef.newBuilder()
                .setSlot(pieces.get(own.getFirst()).extent().address().slot())
                .setId(segment.id())));
    return step.build();
  }

  /** The result points into the opened segments, so the reply is the only copy. */
  @Override
  public ByteString assemble(OpenedSegments segments, List<ByteString> bodies) {
    Refusal.require(bodies.size() == bySegment.size(), "the step needs one body for each segment");
    ByteString[] found = new ByteString[pieces.size()];
    Iterator<ByteString> body = bodies.iterator();
    bySegment.forEach((segment, own) -> {
      int taken = own.stream().mapToInt(it -> pieces.get(it).length()).sum();
      List<ByteBuffer> chunks =
          segments.open(segment, body.next(), counted.contains(segment) ? 0 : taken);
      counted.add(segment);
      try {
        // Scraps are copied, or a scattered step would hold many times its length.
        boolean scraps = 2 * taken < chunks.stream().mapToInt(ByteBuffer::remaining).sum();
        for (int piece : own) {
          ByteString bytes = checked(pieces.get(piece), chunks);
          found[piece] = scraps ? Bytes.detach(bytes) : bytes;
        }
      } catch (Refusal damaged) {
        segments.forget(segment);
        throw damaged;
      }
    });
    List<ByteString> data = new ArrayList<>();
    for (int i = 0; i < found.length; i++) {
      Piece piece = pieces.get(i);
      if (!piece.extent().isZeros() || !piece.literal().isEmpty()) {
        data.add(piece.literal().isEmpty() ? found[i] : piece.literal());
        continue;
      }
      for (int left = piece.length(); left > 0; left -= ZEROS.size()) {
        data.add(ZEROS.substring(0, Math.min(left, ZEROS.size())));
      }
    }
    return ByteString.copyFrom(data)
        .substring((int) sent.start(), (int) Math.min(length, sent.end()));
  }

  /** The seals keep the host out; this check keeps a fault in our own code from becoming data. */
  private ByteString checked(Piece piece, List<ByteBuffer> chunks) {
    Extent extent = piece.extent();
    int ordinal = extent.address().ordinal();
    if (ordinal < chunks.size()
        && extent.offset() + extent.length() <= chunks.get(ordinal).remaining()) {
      ByteBuffer bytes = chunks.get(ordinal).slice(extent.offset(), extent.length());
      if (!hasChecksums || Extent.checksumOf(bytes) == extent.checksum()) {
        return UnsafeByteOperations.unsafeWrap(
            bytes.array(), bytes.arrayOffset() + piece.skip(), piece.length());
      }
    }
    throw Refusal.damaged("a chunk is not the one that its page describes");
  }
}
