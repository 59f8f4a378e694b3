package dev.hapax.enclave.delta;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.enclave.read.ReadStep;
import dev.hapax.enclave.read.SegmentCache;
import dev.hapax.enclave.recipe.Extent;
import dev.hapax.enclave.recipe.Row;
import dev.hapax.enclave.segment.Address;
import dev.hapax.protocol.recipe.SegmentRef;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/** Some rows of the parent, which are read and joined for the matcher. */
final class Base {
  private record Placed(long position, Row row) {}

  private final ParentRows parents;
  private final int shards;
  private final Deque<ReadStep> unread = new ArrayDeque<>();
  private final Set<Long> positions = new HashSet<>();
  private final NavigableMap<Integer, Placed> byOffset = new TreeMap<>();

  /** Copies from a chunk that is mostly dead would keep all of it from being collected. */
  private final Set<Address> mostlyDead = new HashSet<>();

  private int length;
  private ByteBuffer bytes = ByteBuffer.allocate(0);

  Base(ParentRows parents, int shards) {
    this.parents = parents;
    this.shards = shards;
  }

  /** The rows are keyed by position. */
  void add(Map<Long, Row> rows) {
    rows.forEach((position, row) -> {
      if (!row.isZeros() && positions.add(position)) {
        while (unread.isEmpty() || !unread.getLast().add(row)) {
          // The matcher compares the very bytes that a read would get, so no checksum is needed.
          unread.add(new ReadStep(shards, /* hasChecksums= */ false));
        }
        byOffset.put(length, new Placed(position, row));
        length += row.length();
      }
    });
  }

  int length() {
    return length;
  }

  /** Returns the segments that the next call of {@link #read} needs. */
  List<SegmentRef> segments() {
    return unread.isEmpty() ? List.of() : unread.element().describe(0).getSegmentsList();
  }

  /** Returns whether all rows have now been read. */
  boolean read(ZoneKeys zone, List<ByteString> bodies) {
    ByteString part = unread.element().assemble(SegmentCache.none(zone), bodies, this::noteLength);
    var _ = unread.remove();
    if (bytes.capacity() == 0) {
      bytes = ByteBuffer.allocate(length);
    }
    part.copyTo(bytes);
    return unread.isEmpty();
  }

  private void noteLength(Address chunk, int chunkLength) {
    if (parents.usesLittleOf(chunk, chunkLength)) {
      mostlyDead.add(chunk);
    }
  }

  Matcher matcher() {
    return new Matcher(bytes.array());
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
