package dev.hapax.enclave.recipe;

import dev.hapax.enclave.segment.Address;
import dev.hapax.protocol.recipe.Deltas;
import dev.hapax.protocol.recipe.Extents;
import dev.hapax.protocol.recipe.Page;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The rows of a page of extents, and the encoding of their deltas. */
public final class Leaf {
  // These bound what a row, a delta's extent and a chunk that deltas name add to a page.
  private static final int ROW_BYTES = 30;
  private static final int EXTENT_BYTES = 9;
  private static final int CHUNK_BYTES = 48;

  /** Every window without deltas fits, and a padded page stays below the limit on a body. */
  private static final int MAX_BYTES = 448 * 1024;

  // These are the values of Deltas.sources that are not a chunk's number.
  private static final int NEXT_CHUNK = 0;
  private static final int BEFORE_LAST = 1;
  private static final int FIRST_NUMBER = 2;

  private final Extents columns;
  private final List<List<Extent>> deltas = new ArrayList<>();
  private final long deltaBytes;

  /** The result keeps the page's extents, but not its encoded deltas. */
  public Leaf(Page page) {
    columns = page.getExtents();
    Deltas encoded = page.getDeltas();
    Address[] chunks = new Address[encoded.getChunks().getLengthsCount()];
    int[] ends = new int[chunks.length];
    int known = 0;
    int last = 0;
    int beforeLast = 0;
    int next = 0;
    for (int count : encoded.getCountsList()) {
      var delta = new CompactExtents(count);
      for (int i = 0; i < count; i++, next++) {
        int source = encoded.getSources(next);
        if (source == NEXT_CHUNK) {
          chunks[known] = Extent.at(encoded.getChunks(), known).address();
        }
        int chunk =
            source == NEXT_CHUNK
                ? known++
                : source == BEFORE_LAST ? beforeLast : source - FIRST_NUMBER;
        delta.addresses[i] = chunks[chunk];
        delta.offsets[i] = ends[chunk] + encoded.getGaps(next);
        delta.lengths[i] = encoded.getLengths(next);
        ends[chunk] = delta.offsets[i] + delta.lengths[i];
        beforeLast = last;
        last = chunk;
      }
      deltas.add(count == 0 ? List.of() : delta);
    }
    deltaBytes = 12L * next + 96L * (chunks.length + deltas.size());
  }

  /** Returns the pages for these rows. There are several only if the rows have many deltas. */
  public static List<Page> pagesOf(List<Row> rows) {
    List<Page> pages = new ArrayList<>();
    Set<Address> chunks = new HashSet<>();
    int first = 0;
    int bytes = 0;
    for (int row = 0; row < rows.size(); row++) {
      if (bytes > MAX_BYTES) {
        pages.add(pageOf(rows.subList(first, row)));
        chunks.clear();
        first = row;
        bytes = 0;
      }
      bytes += ROW_BYTES;
      for (Extent extent : rows.get(row).delta()) {
        bytes += EXTENT_BYTES + (chunks.add(extent.address()) ? CHUNK_BYTES : 0);
      }
    }
    pages.add(pageOf(rows.subList(first, rows.size())));
    return pages;
  }

  private static Page pageOf(List<Row> rows) {
    Page.Builder page =
        Page.newBuilder().setExtents(Extent.toColumns(rows.stream().map(Row::whole).toList()));
    return (rows.stream().anyMatch(Row::isDelta) ? page.setDeltas(encode(rows)) : page).build();
  }

  private static Deltas encode(List<Row> rows) {
    Deltas.Builder encoded = Deltas.newBuilder();
    Map<Address, Integer> numbers = new HashMap<>();
    List<Extent> chunks = new ArrayList<>();
    List<Integer> ends = new ArrayList<>();
    int last = 0;
    int beforeLast = 0;
    for (Row row : rows) {
      encoded.addCounts(row.delta().size());
      for (Extent extent : row.delta()) {
        int chunk = numbers.computeIfAbsent(extent.address(), _ -> chunks.size());
        if (chunk == chunks.size()) {
          chunks.add(new Extent(extent.address(), 0, 0, 0));
          ends.add(0);
          encoded.addSources(NEXT_CHUNK);
        } else {
          encoded.addSources(chunk == beforeLast ? BEFORE_LAST : chunk + FIRST_NUMBER);
        }
        encoded.addGaps(extent.offset() - ends.get(chunk)).addLengths(extent.length());
        ends.set(chunk, extent.offset() + extent.length());
        beforeLast = last;
        last = chunk;
      }
    }
    return encoded.setChunks(Extent.toColumns(chunks)).build();
  }

  public int rows() {
    return columns.getLengthsCount();
  }

  public int lengthOf(int row) {
    return columns.getLengths(row);
  }

  /** The result does not keep the page in memory. */
  public Row row(int row) {
    return new Row(Extent.at(columns, row), deltas.isEmpty() ? List.of() : deltas.get(row));
  }

  /** Estimates the memory of the decoded deltas. */
  public long deltaBytes() {
    return deltaBytes;
  }

  /** A leaf may have 50,000 extents, and these take a third of the memory that objects would. */
  private static final class CompactExtents extends AbstractList<Extent> {
    final Address[] addresses;
    final int[] offsets;
    final int[] lengths;

    CompactExtents(int count) {
      addresses = new Address[count];
      offsets = new int[count];
      lengths = new int[count];
    }

    @Override
    public Extent get(int index) {
      return new Extent(addresses[index], offsets[index], lengths[index], 0);
    }

    @Override
    public int size() {
      return addresses.length;
    }
  }
}
