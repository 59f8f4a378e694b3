package dev.hapax.enclave.recipe;

import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.calls.PageToStore;
import dev.hapax.protocol.recipe.Child;
import dev.hapax.protocol.recipe.Children;
import dev.hapax.protocol.recipe.Page;
import dev.hapax.protocol.recipe.Segment;
import dev.hapax.protocol.recipe.SegmentRef;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Builds a recipe's page tree from left to right, holding one unfinished page for each level. */
public final class TreeBuilder {
  public static final int FAN_OUT = 256;

  /** The root lives in the catalog record. A larger one is stored, under a root of one child. */
  private static final int MAX_ROOT_BYTES = 4 * 1024;

  private final RecipeCodec codec;
  private final List<List<Child>> levels = new ArrayList<>();
  private final List<PageToStore> unstored = new ArrayList<>();

  public TreeBuilder(RecipeCodec codec) {
    this.codec = codec;
  }

  public void addLeaf(Page leaf, long size) {
    add(0, codec.sealPage(leaf), size);
  }

  /** Returns the root over the leaves added so far and this last one, if there is one. */
  public Segment finish(@Nullable Page lastLeaf, long lastSize) {
    if (lastLeaf != null) {
      Segment sealed = codec.sealPage(lastLeaf);
      if (levels.isEmpty() && (lastLeaf.hasLiteral() || fitsCatalog(sealed))) {
        return sealed;
      }
      add(0, sealed, lastSize);
    }
    for (int level = 0; ; level++) {
      if (levels.get(level).isEmpty()) {
        continue;
      }
      Segment page = parentOf(levels.get(level));
      if (level == levels.size() - 1 && fitsCatalog(page)) {
        return page;
      }
      promote(level, page);
    }
  }

  /** The pages sealed since the last call. All must be stored before the recipe is committed. */
  public List<PageToStore> takePages() {
    List<PageToStore> pages = List.copyOf(unstored);
    unstored.clear();
    return pages;
  }

  private void add(int level, Segment page, long size) {
    int slot = Byte.toUnsignedInt(page.getId().byteAt(0));
    unstored.add(PageToStore.newBuilder().setSlot(slot).setSegment(page).build());
    if (level == levels.size()) {
      levels.add(new ArrayList<>());
    }
    List<Child> siblings = levels.get(level);
    siblings.add(
        Child.newBuilder()
            .setPage(SegmentRef.newBuilder().setSlot(slot).setId(page.getId()))
            .setHash(Bytes.sha256(page.getBody()))
            .setSize(size)
            .build());
    if (siblings.size() == FAN_OUT) {
      promote(level, parentOf(siblings));
    }
  }

  private void promote(int level, Segment parent) {
    long size = levels.get(level).stream().mapToLong(Child::getSize).sum();
    levels.get(level).clear();
    add(level + 1, parent, size);
  }

  private Segment parentOf(List<Child> children) {
    return codec.sealPage(
        Page.newBuilder().setChildren(Children.newBuilder().addAllPages(children)).build());
  }

  private static boolean fitsCatalog(Segment page) {
    return page.getSerializedSize() <= MAX_ROOT_BYTES;
  }
}
