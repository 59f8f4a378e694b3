package dev.hapax.enclave.volume;

import dev.hapax.enclave.recipe.Extent;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.VolumeLimits;
import dev.hapax.protocol.recipe.Child;
import dev.hapax.protocol.recipe.Children;
import dev.hapax.protocol.recipe.Extents;
import dev.hapax.protocol.recipe.Page;
import dev.hapax.protocol.volume.Run;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Copy on write: makes new pages along the paths to the changed blocks, and shares all others. */
final class TreeEdit {
  /** {@code row} is the position of the change's first block among the written blocks. */
  private record Change(long first, long end, boolean zeros, int row) {}

  private interface EntryVisitor {
    void visit(int entry, long first, List<Change> within);
  }

  private final List<Change> changes = new ArrayList<>();
  private final Extents written;
  private final TaskPages pages;

  /** The runs must be in order, and must not overlap. */
  TreeEdit(List<Run> runs, Extents written, TaskPages pages) {
    this.written = written;
    this.pages = pages;
    long row = 0;
    for (Run run : runs) {
      changes.add(
          new Change(run.getFirst(), run.getFirst() + run.getCount(), run.getZeros(), (int) row));
      row += run.getZeros() ? 0 : run.getCount();
    }
    Refusal.require(
        row == written.getLengthsCount(), "the runs are not of the blocks that were sent");
  }

  static long writtenBytesBelow(Page page) {
    return page.hasChildren()
        ? page.getChildren().getPagesList().stream().mapToLong(Child::getSize).sum()
        : VolumeLimits.BLOCK_BYTES
            * IntStream.range(0, BlockTree.FAN_OUT)
                .filter(row -> !Extent.at(page.getExtents(), row).isZeros())
                .count();
  }

  /** Looks for the pages that change in part. {@link #apply} may follow if none is missing. */
  void findPagesBelow(Page root) {
    find(root, BlockTree.ROOT_LEVEL, 0, changes);
  }

  /** Returns the new root. */
  Page apply(Page root) {
    return branch(root, BlockTree.ROOT_LEVEL, 0, changes);
  }

  private void find(Page page, int level, long first, List<Change> within) {
    forEachEntry(
        level,
        first,
        within,
        (entry, from, own) -> {
          Child child = page.getChildren().getPages(entry);
          if (child.hasPage() && !covers(own, from, level)) {
            pages
                .find(child)
                .filter(_ -> level > 1)
                .ifPresent(below -> find(below, level - 1, from, own));
          }
        });
  }

  private Page branch(Page page, int level, long first, List<Change> within) {
    Children.Builder children = page.getChildren().toBuilder();
    forEachEntry(
        level,
        first,
        within,
        (entry, from, own) -> {
          Child old = children.getPages(entry);
          Optional<Page> kept =
              old.hasPage() && !covers(own, from, level)
                  ? Optional.of(pages.find(old).orElseThrow())
                  : Optional.empty();
          Child fresh = Child.getDefaultInstance();
          if (kept.isPresent() || !own.stream().allMatch(Change::zeros)) {
            Page below =
                level == 1
                    ? leaf(kept, from, own)
                    : branch(kept.orElse(BlockTree.EMPTY), level - 1, from, own);
            long bytes = writtenBytesBelow(below);
            fresh = bytes == 0 ? fresh : pages.replace(old, below, bytes);
          }
          children.setPages(entry, fresh);
        });
    return Page.newBuilder().setChildren(children).build();
  }

  private Page leaf(Optional<Page> kept, long first, List<Change> within) {
    Extent[] blocks = new Extent[BlockTree.FAN_OUT];
    Arrays.setAll(
        blocks, row -> kept.map(it -> Extent.at(it.getExtents(), row)).orElse(BlockTree.ZEROS));
    forEachEntry(
        0,
        first,
        within,
        (entry, block, own) -> {
          Change change = own.getFirst();
          blocks[entry] =
              change.zeros()
                  ? BlockTree.ZEROS
                  : Extent.at(written, change.row() + (int) (block - change.first()));
        });
    return Page.newBuilder().setExtents(Extent.toColumns(List.of(blocks))).build();
  }

  /** Visits each entry of a page at this level that one of the changes touches. */
  private static void forEachEntry(
      int level, long first, List<Change> within, EntryVisitor visitor) {
    long span = BlockTree.blocksPerEntry(level);
    int from = 0;
    for (int entry = 0; entry < BlockTree.FAN_OUT; entry++) {
      long start = first + entry * span;
      while (from < within.size() && within.get(from).end() <= start) {
        from++;
      }
      int to = from;
      while (to < within.size() && within.get(to).first() < start + span) {
        to++;
      }
      if (to > from) {
        visitor.visit(entry, start, within.subList(from, to));
      }
    }
  }

  private static boolean covers(List<Change> own, long first, int level) {
    return own.getFirst().first() <= first
        && own.getFirst().end() >= first + BlockTree.blocksPerEntry(level);
  }
}
