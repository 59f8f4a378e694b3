package dev.hapax.enclave.delta;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.read.Range;
import dev.hapax.enclave.recipe.Row;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.recipe.NamedRecipe;
import dev.hapax.protocol.recipe.SegmentRef;
import dev.hapax.protocol.sealed.ClientMessage.Hint;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Compares one window with its parents, in steps for which the host brings pages and segments.
 *
 * <p>No decision may depend on which segments hold the parent's chunks. Another tenant may have
 * stored them first, and the time of the upload would show that.
 */
public final class Comparison {
  /** The deltas to keep, in the window's order, and the pieces that are better stored whole. */
  public record Outcome(List<Delta> deltas, List<Piece> rewritten) {}

  /** Anchors are sought this far to each side of the window's expected place. */
  private static final int REACH = 16 << 20;

  private static final int STEP_BYTES = Limits.MAX_STEP_BYTES / 2;

  /** Without any sign of likeness, the window reads one byte of the parent for this many. */
  private static final int WINDOW_PER_PROBED = 16;

  /** Each byte that is found again allows this many more to be read. */
  private static final int READ_PER_FOUND = 8;

  /** Places in the parent cross the boundary in these units, so they locate no chunk. */
  private static final int GRAIN = Limits.SEALED_BLOCK_BYTES;

  /** Each row that a piece is compared with counts as this many bytes read, however short it is. */
  private static final int ROW_COST = 16;

  private final Lineage lineage;
  private final Range window;
  private final List<Piece> pieces;
  private final int shards;
  private final LongConsumer hold;
  private final long parentStart;
  private final long firstShift;
  private final boolean mayProbe;
  private final ParentRows parents;
  private final Deque<Piece> missing = new ArrayDeque<>();
  private final List<Piece> inStep = new ArrayList<>();
  private final List<Delta> deltas = new ArrayList<>();

  private @Nullable Alignment alignment;
  private @Nullable Base base;

  /** The number of the parent's bytes that may still be read. */
  private long allowance;

  /** The pieces are the window's, in order. {@code hold} is told of the memory that this takes. */
  public Comparison(
      Lineage lineage,
      List<NamedRecipe> recipes,
      long parentStart,
      Range window,
      List<Piece> pieces,
      int shards,
      LongConsumer hold) {
    this.lineage = lineage;
    this.window = window;
    this.pieces = pieces;
    this.shards = shards;
    this.hold = hold;
    this.parentStart = rounded(Math.clamp(parentStart, 0, Limits.MAX_OBJECT_BYTES));
    firstShift = this.parentStart + lineage.drift();
    pieces.stream().filter(Piece::isMissing).forEach(missing::add);
    mayProbe = !missing.isEmpty() && lineage.hints.isEmpty() && lineage.mayProbe();
    // Even loading the parent's pages slows an upload of which nothing is known.
    boolean looks =
        !missing.isEmpty()
            && (mayProbe || !lineage.hints.isEmpty() || missing.size() < pieces.size());
    parents = new ParentRows(lineage.codec, recipes, looks ? ranges() : Map.of(), hold);
  }

  /**
   * Takes the bodies that the last call asked for. Returns those needed next, or none at the end.
   */
  public List<SegmentRef> advance(List<ByteString> bodies) {
    if (alignment == null) {
      Optional<SegmentRef> page =
          parents.load(bodies.isEmpty() ? ByteString.EMPTY : bodies.getFirst());
      if (page.isPresent()) {
        return List.of(page.get());
      }
      // The rows for a step's last piece add less than a quarter to it.
      hold.accept(STEP_BYTES + STEP_BYTES / 4);
      alignment = align();
      base = plan(alignment);
    } else if (requireNonNull(base).read(lineage.zone, bodies)) {
      compare(base, alignment);
      base = plan(alignment);
    }
    return base.segments();
  }

  /** Call this once nothing more is needed. */
  public Outcome finish() {
    Alignment aligned = requireNonNull(alignment);
    long changedBytes =
        deltas.stream()
            .map(Delta::piece)
            .filter(it -> !aligned.isAnchor(it))
            .mapToLong(Piece::length)
            .sum();
    if (shift().isPresent()) {
      lineage.foundAlike(aligned.shiftAt(window.end()) - parentStart);
    } else if (mayProbe) {
      lineage.foundUnlike();
    }
    List<Delta> kept = Rewriting.keep(deltas, window, changedBytes);
    Set<Long> positions =
        kept.stream().map(it -> it.piece().position()).collect(Collectors.toSet());
    return new Outcome(
        kept,
        deltas.stream()
            .map(Delta::piece)
            .filter(it -> !positions.contains(it.position()))
            .toList());
  }

  /** Returns about how much further on the parent is at the window's end, if the two are alike. */
  public OptionalLong shift() {
    Alignment aligned = requireNonNull(alignment);
    return deltas.isEmpty() && aligned.anchoredBytes() == 0
        ? OptionalLong.empty()
        : OptionalLong.of(rounded(aligned.shiftAt(window.end())));
  }

  private static long rounded(long position) {
    return Math.floorDiv(position + GRAIN / 2, GRAIN) * GRAIN;
  }

  private Map<Integer, Range> ranges() {
    if (lineage.hints.isEmpty()) {
      return Map.of(0, reach());
    }
    Map<Integer, Range> ranges = new HashMap<>();
    hints().forEach(it -> ranges.merge(it.getParent(), Alignment.parentRangeOf(it), Range::with));
    return ranges;
  }

  /** The reach is aligned, so that the pages which it needs do not show where the window ends. */
  private Range reach() {
    return new Range(
        rounded(window.start() + firstShift - REACH), rounded(window.end() + firstShift + REACH));
  }

  private List<Hint> hints() {
    return lineage.hints.stream()
        .filter(it ->
            it.getStart() < window.end() && (long) it.getStart() + it.getLength() > window.start())
        .toList();
  }

  private Alignment align() {
    if (!lineage.hints.isEmpty()) {
      allowance = 2 * window.length();
      return new Alignment(parents, hints(), pieces, hold);
    }
    var aligned = new Alignment(parents.in(0, reach()), firstShift, pieces);
    allowance = READ_PER_FOUND * aligned.anchoredBytes();
    if (allowance > 0 || mayProbe) {
      allowance += window.length() / WINDOW_PER_PROBED;
    }
    return aligned;
  }

  private Base plan(Alignment aligned) {
    var next = new Base(parents, shards);
    inStep.clear();
    while (!missing.isEmpty() && next.length() < Math.min(allowance, STEP_BYTES)) {
      Piece piece = missing.remove();
      Map<Long, Row> rows = aligned.rowsFor(piece);
      allowance -= (long) ROW_COST * rows.size();
      next.add(rows);
      if (!rows.isEmpty()) {
        inStep.add(piece);
      }
    }
    allowance -= next.length();
    return next;
  }

  private void compare(Base read, Alignment aligned) {
    Matcher matcher = read.matcher();
    long foundBytes = 0;
    for (Piece piece : inStep) {
      List<Matcher.Match> matches = matcher.match(piece.bytes());
      Delta delta = read.deltaOf(piece, matches);
      int matched = matches.stream().mapToInt(Matcher.Match::length).sum();
      if (4 * matched >= piece.length()) {
        Matcher.Match longest =
            matches.stream().max(Comparator.comparingInt(Matcher.Match::length)).orElseThrow();
        aligned.follow(piece.position() + longest.at(), read.positionOf(longest.from()));
        foundBytes += matched;
      }
      if (delta.isWorthKeeping()) {
        hold.accept(delta.heldBytes());
        deltas.add(delta);
      }
    }
    // A short step reads mostly margins, and so could not earn the next one.
    allowance += foundBytes == 0 ? 0 : READ_PER_FOUND * foundBytes + 2 * Alignment.MARGIN;
  }
}
