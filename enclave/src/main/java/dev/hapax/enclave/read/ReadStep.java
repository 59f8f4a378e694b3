package dev.hapax.enclave.read;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import dev.hapax.enclave.recipe.Extent;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.Plan;
import dev.hapax.protocol.recipe.Extents;
import dev.hapax.protocol.recipe.SegmentRef;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Extents, and the segments that must be opened to join them. */
final class ReadStep implements Step {
  /** The extent's bytes from {@code skip} on. */
  private record Piece(Extent extent, int skip, int length) {}

  /** About what a piece holds, with its extent, its address and its share of the map. */
  private static final long PIECE_BYTES = 200;

  private static final ByteString ZEROS = Bytes.wrap(new byte[64 * 1024]);

  private final List<Piece> pieces = new ArrayList<>();

  /** Positions in {@link #pieces}. */
  private final Map<HeldSegment, List<Integer>> bySegment = new LinkedHashMap<>();

  private final ByteString literal;
  private final boolean hasChecksums;
  private int length;

  ReadStep(ByteString literal) {
    this.literal = literal;
    hasChecksums = true;
    length = literal.size();
  }

  /**
   * Takes extents from an offset in a leaf, up to the wanted length or a fair number of segments.
   */
  ReadStep(Extents leaf, long offset, int wanted, int shards) {
    literal = ByteString.EMPTY;
    hasChecksums = true;
    int maxSegments = maxSegmentsFor(wanted);
    int row = 0;
    long skip = offset;
    while (skip >= leaf.getLengths(row)) {
      skip -= leaf.getLengths(row++);
    }
    for (; row < leaf.getLengthsCount() && length < wanted; row++) {
      Extent extent = Extent.at(leaf, row);
      if (!extent.isZeros()
          && bySegment.size() == maxSegments
          && !bySegment.containsKey(HeldSegment.with(extent.address(), shards))) {
        break;
      }
      add(
          new Piece(extent, (int) skip, Math.min(extent.length() - (int) skip, wanted - length)),
          shards);
      skip = 0;
    }
  }

  /** Whole extents. */
  ReadStep(List<Extent> extents, int shards, boolean hasChecksums) {
    literal = ByteString.EMPTY;
    this.hasChecksums = hasChecksums;
    extents.forEach(extent -> add(new Piece(extent, 0, extent.length()), shards));
  }

  /** Without a cap, a short step through scattered chunks could need a segment for each. */
  static int maxSegmentsFor(int wanted) {
    return Math.clamp(wanted / (32 * 1024), 8, Limits.MAX_STEP_SEGMENTS);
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
    return literal.size() + PIECE_BYTES * pieces.size();
  }

  @Override
  public Plan.Step describe(long id) {
    Plan.Step.Builder step = Plan.Step.newBuilder().setId(id).setLength(length);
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
      List<ByteBuffer> chunks = segments.open(segment, body.next(), taken);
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
    List<ByteString> data = new ArrayList<>(List.of(literal));
    for (int i = 0; i < found.length; i++) {
      if (!pieces.get(i).extent().isZeros()) {
        data.add(found[i]);
        continue;
      }
      for (int left = pieces.get(i).length(); left > 0; left -= ZEROS.size()) {
        data.add(ZEROS.substring(0, Math.min(left, ZEROS.size())));
      }
    }
    return ByteString.copyFrom(data);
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
