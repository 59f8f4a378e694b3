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
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/** Some rows of the parent, which are read in one step and joined for the matcher. */
final class Base {
  private record Placed(long position, Row row) {}

  private final ReadStep step;
  private final ParentRows parents;
  private final Set<Long> positions = new HashSet<>();
  private final NavigableMap<Integer, Placed> byOffset = new TreeMap<>();

  /** Copies from a chunk that is mostly dead would keep all of it from being collected. */
  private final Set<Address> mostlyDead = new HashSet<>();

  Base(ParentRows parents, int shards) {
    this.parents = parents;
    step = new ReadStep(shards, /* hasChecksums= */ true);
  }

  /** Returns whether all the rows, which are keyed by position, have fitted. */
  boolean add(Map<Long, Row> rows) {
    for (Map.Entry<Long, Row> entry : rows.entrySet()) {
      int offset = step.length();
      if (!entry.getValue().isZeros() && !positions.contains(entry.getKey())) {
        if (!step.add(entry.getValue())) {
          return false;
        }
        positions.add(entry.getKey());
        byOffset.put(offset, new Placed(entry.getKey(), entry.getValue()));
      }
    }
    return true;
  }

  int length() {
    return step.length();
  }

  List<SegmentRef> segments() {
    return step.describe(0).getSegmentsList();
  }

  Matcher read(ZoneKeys zone, List<ByteString> bodies) {
    return new Matcher(
        step.assemble(
                SegmentCache.none(zone),
                bodies,
                (chunk, length) -> {
                  if (parents.usedBytesOf(chunk) < length / 2) {
                    mostlyDead.add(chunk);
                  }
                })
            .toByteArray());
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
