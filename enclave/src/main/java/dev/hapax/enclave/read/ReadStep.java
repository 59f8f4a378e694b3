package dev.hapax.enclave.read;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.enclave.recipe.Extent;
import dev.hapax.enclave.segment.SegmentCodec;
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

/** A stretch of an object, and the segments that must be opened to assemble it. */
final class ReadStep {
  /** The extent's bytes from {@code skip} on go to {@code at} in the result. */
  private record Piece(Extent extent, int skip, int at, int length) {}

  /** About what a piece holds, with its extent, its address and its share of the map. */
  private static final long PIECE_BYTES = 200;

  private final Map<ByteString, List<Piece>> bySegment = new LinkedHashMap<>();
  private final ByteString literal;
  private int length;

  ReadStep(ByteString literal) {
    this.literal = literal;
    length = literal.size();
  }

  /**
   * Takes extents from an offset in a leaf, up to the wanted length or a fair number of segments.
   */
  ReadStep(Extents leaf, long offset, int wanted) {
    literal = ByteString.EMPTY;
    // Without a cap, a short step through scattered chunks could need a segment for each.
    int maxSegments = Math.clamp(wanted / (32 * 1024), 8, Limits.MAX_STEP_SEGMENTS);
    int row = 0;
    long skip = offset;
    while (skip >= leaf.getLengths(row)) {
      skip -= leaf.getLengths(row++);
    }
    for (; row < leaf.getLengthsCount() && length < wanted; row++) {
      Extent extent = Extent.at(leaf, row);
      ByteString segment = extent.address().segmentId();
      if (bySegment.size() == maxSegments && !bySegment.containsKey(segment)) {
        break;
      }
      int taken = Math.min(extent.length() - (int) skip, wanted - length);
      bySegment
          .computeIfAbsent(segment, _ -> new ArrayList<>())
          .add(new Piece(extent, (int) skip, length, taken));
      length += taken;
      skip = 0;
    }
  }

  long heldBytes() {
    return literal.size() + PIECE_BYTES * bySegment.values().stream().mapToInt(List::size).sum();
  }

  Plan.Step describe(long id) {
    Plan.Step.Builder step = Plan.Step.newBuilder().setId(id).setLength(length);
    bySegment.forEach((segment, pieces) ->
        step.addSegments(
            SegmentRef.newBuilder()
                .setSlot(pieces.getFirst().extent().address().slot())
                .setId(segment)));
    return step.build();
  }

  byte[] assemble(ZoneKeys zone, List<ByteString> bodies) {
    Refusal.require(bodies.size() == bySegment.size(), "the step needs one body for each segment");
    if (bySegment.isEmpty()) {
      return literal.toByteArray();
    }
    byte[] data = new byte[length];
    Iterator<ByteString> body = bodies.iterator();
    bySegment.forEach((segment, pieces) -> {
      List<ByteBuffer> chunks = SegmentCodec.open(zone, segment, body.next());
      for (Piece piece : pieces) {
        checked(piece.extent(), chunks).get(piece.skip(), data, piece.at(), piece.length());
      }
    });
    return data;
  }

  /** The seals keep the host out; this check keeps a fault in our own code from becoming data. */
  private static ByteBuffer checked(Extent extent, List<ByteBuffer> chunks) {
    int ordinal = extent.address().ordinal();
    if (ordinal < chunks.size()
        && extent.offset() + extent.length() <= chunks.get(ordinal).remaining()) {
      ByteBuffer bytes = chunks.get(ordinal).slice(extent.offset(), extent.length());
      if (Extent.checksumOf(bytes) == extent.checksum()) {
        return bytes;
      }
    }
    throw Refusal.damaged("a chunk is not the one that its page describes");
  }
}
