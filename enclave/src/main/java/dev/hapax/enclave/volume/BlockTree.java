package dev.hapax.enclave.volume;

import dev.hapax.enclave.recipe.Extent;
import dev.hapax.protocol.VolumeLimits;
import dev.hapax.protocol.recipe.Child;
import dev.hapax.protocol.recipe.Children;
import dev.hapax.protocol.recipe.Extents;
import dev.hapax.protocol.recipe.Page;
import dev.hapax.protocol.volume.Run;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * Reads a volume's block map: a tree of fixed depth in which each page has 64 entries, and zeros
 * have no page. So an empty volume of any size is one root, and growing it changes no page.
 */
final class BlockTree {
  static final int FAN_OUT = 64;

  /** A leaf is at level 0. The root then covers 256 TiB. */
  static final int ROOT_LEVEL = 5;

  static final Extent ZEROS = Extent.zeros(VolumeLimits.BLOCK_BYTES);
  static final Page EMPTY =
      Page.newBuilder()
          .setChildren(
              Children.newBuilder()
                  .addAllPages(Collections.nCopies(FAN_OUT, Child.getDefaultInstance())))
          .build();

  private final Page root;
  private final TaskPages pages;

  BlockTree(Page root, TaskPages pages) {
    this.root = root;
    this.pages = pages;
  }

  /** Returns the number of blocks below each entry of a page at this level. */
  static long blocksPerEntry(int level) {
    return 1L << (Integer.numberOfTrailingZeros(FAN_OUT) * level);
  }

  static int entryOf(long block, int level) {
    return (int) (block / blocksPerEntry(level) % FAN_OUT);
  }

  /** Returns each block's extent. The result is valid only if no page is missing afterwards. */
  List<Extent> extentsOf(List<Run> runs) {
    List<Extent> extents = new ArrayList<>();
    for (Run run : runs) {
      long end = run.getFirst() + run.getCount();
      for (long block = run.getFirst(); block < end; ) {
        Optional<Extents> leaf = leafOf(block);
        do {
          int row = entryOf(block++, 0);
          extents.add(leaf.map(it -> Extent.at(it, row)).orElse(ZEROS));
        } while (block < end && block % FAN_OUT != 0);
      }
    }
    return extents;
  }

  /**
   * Returns which blocks are zeros, and stops after the first 16 MiB that are partly written. The
   * result is valid only if no page is missing afterwards.
   */
  List<Run> mapOf(Run run) {
    List<Run> map = new ArrayList<>();
    long end = run.getFirst() + run.getCount();
    for (long block = run.getFirst(); block < end; ) {
      Page page = root;
      int level = ROOT_LEVEL;
      for (; level > 0; level--) {
        Child child = page.getChildren().getPages(entryOf(block, level));
        if (child.getSize() == 0
            || child.getSize() == blocksPerEntry(level) * VolumeLimits.BLOCK_BYTES) {
          break;
        }
        if (level == 2) {
          end = Math.min(end, endOfEntry(block, level));
        }
        Optional<Page> below = pages.find(child);
        if (below.isEmpty()) {
          break;
        }
        page = below.get();
      }
      int entry = entryOf(block, level);
      boolean zeros =
          level == 0
              ? Extent.at(page.getExtents(), entry).isZeros()
              : page.getChildren().getPages(entry).getSize() == 0;
      long first =
          !map.isEmpty() && map.getLast().getZeros() == zeros ? map.removeLast().getFirst() : block;
      block = Math.min(end, endOfEntry(block, level));
      map.add(Run.newBuilder().setFirst(first).setCount(block - first).setZeros(zeros).build());
    }
    return map;
  }

  private Optional<Extents> leafOf(long block) {
    Optional<Page> page = Optional.of(root);
    for (int level = ROOT_LEVEL; level > 0; level--) {
      int entry = entryOf(block, level);
      page =
          page.map(it -> it.getChildren().getPages(entry))
              .filter(Child::hasPage)
              .flatMap(pages::find);
    }
    return page.map(Page::getExtents);
  }

  private static long endOfEntry(long block, int level) {
    return (block / blocksPerEntry(level) + 1) * blocksPerEntry(level);
  }
}
