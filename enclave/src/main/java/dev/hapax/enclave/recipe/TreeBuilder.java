package dev.hapax.enclave.recipe;

import dev.hapax.protocol.Limits;
import dev.hapax.protocol.calls.PageToStore;
import dev.hapax.protocol.recipe.Child;
import dev.hapax.protocol.recipe.Children;
import dev.hapax.protocol.recipe.Page;
import dev.hapax.protocol.recipe.Segment;
import dev.hapax.protocol.recipe.SegmentRef;
import dev.hapax.protocol.recipe.Strip;
import java.util.ArrayList;
import java.util.List;

/** Builds a recipe's page tree from left to right, holding one unfinished page for each level. */
public final class TreeBuilder {
  private static final int FAN_OUT = 256;

  /** The root lies in the catalog record. A larger page is stored, under a root with one child. */
  private static final int MAX_ROOT_BYTES = 4 * 1024;

  /** The pages must be stored before a recipe with this root is committed. */
  public record Tree(Segment root, List<PageToStore> pages) {}

  private final RecipeCodec codec;
  private final List<List<Child>> levels = new ArrayList<>();

  public TreeBuilder(RecipeCodec codec) {
    this.codec = codec;
  }

  public static PageToStore toStore(Segment page) {
    return PageToStore.newBuilder()
        .setSlot(Limits.slotOfPage(page.getId()))
        .setSegment(page)
        .build();
  }

  /** Returns the number of the object's bytes that a leaf describes. */
  public static long sizeOf(Page leaf) {
    return leaf.getLiteral().size()
        + leaf.getExtents().getLengthsList().stream().mapToLong(Integer::longValue).sum()
        + leaf.getStrips().getStripsList().stream().mapToLong(Strip::getLength).sum();
  }

  /** Adds a page that the host stores itself, and returns the new pages above it. */
  public List<PageToStore> add(Child page) {
    List<PageToStore> newPages = new ArrayList<>();
    add(0, page, newPages);
    return newPages;
  }

  /** Returns the pages that have no parent yet. All other pages lie below them. */
  public List<SegmentRef> parentlessPages() {
    return levels.stream().flatMap(List::stream).map(Child::getPage).toList();
  }

  /** Returns the tree of the added pages and these last leaves. The builder is unchanged. */
  public Tree finish(List<Page> lastLeaves) {
    var rest = new TreeBuilder(codec);
    levels.forEach(level -> rest.levels.add(new ArrayList<>(level)));
    List<PageToStore> newPages = new ArrayList<>();
    for (Page leaf : lastLeaves) {
      Segment encrypted = codec.encryptPage(leaf);
      boolean isOnlyLeaf = levels.isEmpty() && lastLeaves.size() == 1;
      if (isOnlyLeaf && (leaf.hasLiteral() || fitsCatalog(encrypted))) {
        return new Tree(encrypted, newPages);
      }
      newPages.add(toStore(encrypted));
      rest.add(0, codec.childOf(encrypted, sizeOf(leaf)), newPages);
    }
    return new Tree(rest.root(newPages), newPages);
  }

  private Segment root(List<PageToStore> newPages) {
    for (int level = 0; ; level++) {
      if (levels.get(level).isEmpty()) {
        continue;
      }
      Segment page = parentOf(levels.get(level));
      if (level == levels.size() - 1 && fitsCatalog(page)) {
        return page;
      }
      promote(level, page, newPages);
    }
  }

  private void add(int level, Child page, List<PageToStore> newPages) {
    if (level == levels.size()) {
      levels.add(new ArrayList<>());
    }
    List<Child> siblings = levels.get(level);
    siblings.add(page);
    if (siblings.size() == FAN_OUT) {
      promote(level, parentOf(siblings), newPages);
    }
  }

  private void promote(int level, Segment parent, List<PageToStore> newPages) {
    long size = levels.get(level).stream().mapToLong(Child::getSize).sum();
    levels.get(level).clear();
    newPages.add(toStore(parent));
    add(level + 1, codec.childOf(parent, size), newPages);
  }

  private Segment parentOf(List<Child> children) {
    return codec.encryptPage(
        Page.newBuilder().setChildren(Children.newBuilder().addAllPages(children)).build());
  }

  private static boolean fitsCatalog(Segment page) {
    return page.getSerializedSize() <= MAX_ROOT_BYTES;
  }
}
