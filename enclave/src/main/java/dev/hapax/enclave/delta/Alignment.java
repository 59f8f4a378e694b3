package dev.hapax.enclave.delta;

import dev.hapax.enclave.read.Range;
import dev.hapax.enclave.recipe.Row;
import dev.hapax.protocol.sealed.ClientMessage.Hint;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.LongConsumer;

/**
 * Guesses where a chunk's earlier bytes lie in the parent. A piece that has the length and checksum
 * of one of the parent's rows is an anchor, and a changed chunk probably comes from between the
 * anchors around it. A wrong guess only costs space.
 */
final class Alignment {
  /** The search reaches this far to each side of a chunk's expected place. */
  static final int MARGIN = 128 * 1024;

  /** Up to this distance, a chunk is also sought by its place before the next anchor. */
  private static final int NEAR = 1 << 20;

  /** Shorter pieces, such as a tar's padding or the last bytes of a file, recur anywhere. */
  private static final int MIN_ANCHOR_BYTES = 512;

  private record Anchor(long position, int length, long parentPosition) {
    long shift() {
      return parentPosition - position;
    }
  }

  /** The parent's rows by position. With hints, the hinted ranges are joined into one parent. */
  private final NavigableMap<Long, Row> rows = new TreeMap<>();

  private final NavigableMap<Long, Anchor> anchors = new TreeMap<>();

  /** The latest known distance from a place in the upload to the same place in the parent. */
  private long shift;

  private long shiftedAt = -1;

  Alignment(NavigableMap<Long, Row> parent, long shift, List<Piece> pieces) {
    rows.putAll(parent);
    this.shift = shift;
    findAnchors(pieces);
  }

  Alignment(ParentRows parents, List<Hint> hints, List<Piece> pieces, LongConsumer hold) {
    long end = 0;
    for (Hint hint : hints) {
      long start = hint.getStart();
      anchors.putIfAbsent(start, new Anchor(start, 0, end));
      for (Row row : parents.in(hint.getParent(), parentRangeOf(hint)).values()) {
        hold.accept(ParentRows.ROW_BYTES);
        rows.put(end, row);
        end += row.length();
      }
      anchors.put(start + hint.getLength(), new Anchor(start + hint.getLength(), 0, end));
    }
    findAnchors(pieces);
  }

  static Range parentRangeOf(Hint hint) {
    return new Range(hint.getParentStart(), (long) hint.getParentStart() + hint.getParentLength());
  }

  private void findAnchors(List<Piece> pieces) {
    Map<Long, NavigableSet<Long>> places = new HashMap<>();
    rows.forEach((position, row) -> {
      if (!row.isZeros() && row.length() >= MIN_ANCHOR_BYTES) {
        places
            .computeIfAbsent(keyOf(row.length(), row.whole().checksum()), _ -> new TreeSet<>())
            .add(position);
      }
    });
    long last = shift;
    for (Piece piece : pieces) {
      NavigableSet<Long> alike = places.get(keyOf(piece.length(), piece.checksum()));
      if (alike != null) {
        var anchor =
            new Anchor(piece.position(), piece.length(), nearest(alike, piece.position() + last));
        anchors.put(piece.position(), anchor);
        last = anchor.shift();
      }
    }
  }

  private static long keyOf(int length, int checksum) {
    return (long) length << Integer.SIZE | Integer.toUnsignedLong(checksum);
  }

  private static long nearest(NavigableSet<Long> places, long expected) {
    Long below = places.floor(expected);
    Long above = places.ceiling(expected);
    return below == null
        ? places.first()
        : above == null || expected - below <= above - expected ? below : above;
  }

  long anchoredBytes() {
    return anchors.values().stream().mapToLong(Anchor::length).sum();
  }

  boolean isAnchor(Piece piece) {
    Anchor anchor = anchors.get(piece.position());
    return anchor != null && anchor.length() > 0;
  }

  /** Returns the rows to compare the chunk with, by position. Chunks must come in order. */
  NavigableMap<Long, Row> rowsFor(Piece piece) {
    Map.Entry<Long, Anchor> before = anchors.floorEntry(piece.position());
    Map.Entry<Long, Anchor> after = anchors.higherEntry(piece.position());
    long expected = piece.position() + shiftAt(piece.position());
    NavigableMap<Long, Row> found = new TreeMap<>();
    if (isAnchor(piece)) {
      // The index has lost a whole chunk that the parent has, so it is written again.
      found.putAll(rows.subMap(expected, expected + 1));
      found.values().removeIf(row -> !row.isDelta());
      return found;
    }
    Range between =
        new Range(
            before == null ? 0 : before.getValue().parentPosition() + before.getValue().length(),
            after == null ? Long.MAX_VALUE : after.getValue().parentPosition());
    // Anchors that are out of order in the parent bound nothing.
    Range bounds = between.length() < 0 ? new Range(0, Long.MAX_VALUE) : between;
    found.putAll(around(expected, piece, bounds));
    if (after != null && after.getKey() - piece.end() < NEAR) {
      found.putAll(around(piece.position() + after.getValue().shift(), piece, bounds));
    }
    return found;
  }

  private NavigableMap<Long, Row> around(long expected, Piece piece, Range bounds) {
    return ParentRows.overlapping(
        rows, new Range(expected - MARGIN, expected + piece.length() + MARGIN).within(bounds));
  }

  /** Follows a match, so that data without anchors stays aligned as it grows. */
  void follow(long position, long parentPosition) {
    if (position > shiftedAt) {
      shift = parentPosition - position;
      shiftedAt = position;
    }
  }

  /** Returns the shift that the last anchor or match before the position has shown. */
  long shiftAt(long position) {
    Map.Entry<Long, Anchor> before = anchors.floorEntry(position);
    if (before != null) {
      follow(before.getKey(), before.getValue().parentPosition());
    }
    return shift;
  }
}
