package dev.hapax.enclave.delta;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.enclave.read.ShardSegment;
import dev.hapax.enclave.recipe.Extent;
import dev.hapax.enclave.recipe.Row;
import dev.hapax.enclave.segment.Address;
import dev.hapax.enclave.segment.SegmentCodec;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.recipe.SegmentRef;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/** Some rows of the parent, which are read and joined for the matcher. */
final class Base {
  private record Placed(long position, Row row) {}

  /** An extent, and the offset in the base where its bytes go. */
  private record Wanted(Extent extent, int offset) {}

  private final ParentRows parents;
  private final int shards;
  private final Set<Long> positions = new HashSet<>();
  private final NavigableMap<Integer, Placed> byOffset = new TreeMap<>();

  /** The map is sorted to hide the order of first use. */
  private final NavigableMap<ShardSegment, List<Wanted>> unread = new TreeMap<>();

  /** Copies from a chunk that is mostly dead would keep all of it from being collected. */
  private final Set<Address> mostlyDead = new HashSet<>();

  private int length;
  private byte[] bytes = new byte[0];

  Base(ParentRows parents, int shards) {
    this.parents = parents;
    this.shards = shards;
  }

  /** The rows are keyed by position. */
  void add(Map<Long, Row> rows) {
    rows.forEach((position, row) -> {
      if (!row.isZeros() && positions.add(position)) {
        byOffset.put(length, new Placed(position, row));
        for (Extent extent : row.extents()) {
          unread
              .computeIfAbsent(ShardSegment.with(extent.address(), shards), _ -> new ArrayList<>())
              .add(new Wanted(extent, length));
          length += extent.length();
        }
      }
    });
  }

  int length() {
    return length;
  }

  /** Returns the segments that the next call of {@link #read} needs. */
  List<SegmentRef> segments() {
    return unread.values().stream()
        .limit(Limits.MAX_STEP_SEGMENTS)
        .map(it -> it.getFirst().extent().address())
        .map(it -> SegmentRef.newBuilder().setSlot(it.slot()).setId(it.segmentId()).build())
        .toList();
  }

  /**
   * Returns whether all rows have now been read. The matcher compares the very bytes that a read
   * would get, so no checksum is needed.
   */
  boolean read(ZoneKeys zone, List<ByteString> bodies) {
    List<ShardSegment> asked = unread.keySet().stream().limit(Limits.MAX_STEP_SEGMENTS).toList();
    Refusal.require(bodies.size() == asked.size(), "the step needs one body for each segment");
    if (bytes.length == 0) {
      bytes = new byte[length];
    }
    // Little of each segment is needed, and one buffer for all stays in the processor's cache.
    byte[] buffer = new byte[SegmentCodec.FULL_BYTES];
    for (int i = 0; i < asked.size(); i++) {
      List<ByteBuffer> chunks =
          SegmentCodec.decrypt(zone, asked.get(i).id(), bodies.get(i), buffer);
      requireNonNull(unread.get(asked.get(i))).forEach(wanted -> copy(wanted, chunks));
    }
    asked.forEach(unread::remove);
    return unread.isEmpty();
  }

  private void copy(Wanted wanted, List<ByteBuffer> chunks) {
    Extent extent = wanted.extent();
    int ordinal = extent.address().ordinal();
    Extent.requireDescribed(ordinal < chunks.size());
    ByteBuffer chunk = chunks.get(ordinal);
    Extent.requireDescribed(extent.offset() + extent.length() <= chunk.remaining());
    if (parents.usesLittleOf(extent.address(), chunk.remaining())) {
      mostlyDead.add(extent.address());
    }
    chunk.get(extent.offset(), bytes, wanted.offset(), extent.length());
  }

  Matcher matcher() {
    return new Matcher(bytes);
  }

  /** Returns the position in the parent of an offset in the base. */
  long positionOf(int offset) {
    Map.Entry<Integer, Placed> entry = requireNonNull(byOffset.floorEntry(offset));
    return entry.getValue().position() + offset - entry.getKey();
  }

  /** Turns matches into extents of stored chunks, so no delta ever depends on another. */
  Delta deltaOf(Piece piece, List<Matcher.Match> matches) {
    List<Delta.Instruction> instructions = new ArrayList<>();
    int described = 0;
    for (Matcher.Match match : matches) {
      int at = match.at();
      for (Extent extent : extentsIn(match.from(), match.from() + match.length())) {
        if (!mostlyDead.contains(extent.address())) {
          addLiteral(described, at, instructions);
          instructions.add(new Delta.Copy(extent));
          described = at + extent.length();
        }
        at += extent.length();
      }
    }
    addLiteral(described, piece.length(), instructions);
    return new Delta(piece, instructions);
  }

  private static void addLiteral(int from, int to, List<Delta.Instruction> instructions) {
    if (to > from) {
      instructions.add(new Delta.Literal(from, to - from));
    }
  }

  private List<Extent> extentsIn(int from, int to) {
    List<Extent> extents = new ArrayList<>();
    int start = requireNonNull(byOffset.floorKey(from));
    for (Placed placed : byOffset.subMap(start, to).values()) {
      for (Extent extent : placed.row().extents()) {
        int skip = Math.max(0, from - start);
        int length = Math.min(extent.length(), to - start) - skip;
        if (length > 0) {
          extents.add(new Extent(extent.address(), extent.offset() + skip, length, 0));
        }
        start += extent.length();
      }
    }
    return extents;
  }
}
