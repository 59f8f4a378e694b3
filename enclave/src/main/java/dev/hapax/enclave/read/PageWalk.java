package dev.hapax.enclave.read;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.recipe.Leaf;
import dev.hapax.enclave.recipe.RecipeCodec;
import dev.hapax.protocol.recipe.Child;
import dev.hapax.protocol.recipe.Page;
import dev.hapax.protocol.recipe.SegmentRef;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;
import java.util.function.Predicate;

/** Walks an object's page tree to the leaves of a range, and asks the host for missing pages. */
public final class PageWalk {
  /**
   * Only tiny multipart parts put so many leaves in a range, and the host knows where they begin.
   */
  private static final int MAX_LEAVES = 32;

  // These estimate what parsing adds to a page's own bytes.
  private static final long EXTENT_BYTES = 32;
  private static final long CHILD_BYTES = 224;

  /** A page and the range of the object that it covers. */
  public record Node(Page page, Leaf leaf, long start, long end) {
    public Node(Page page, long start, long end) {
      this(
          page.hasDeltas() ? page.toBuilder().clearDeltas().build() : page,
          new Leaf(page),
          start,
          end);
    }

    boolean covers(long position) {
      return position >= start && position < end;
    }

    public long heldBytes() {
      return page.getSerializedSize()
          + leaf.deltaBytes()
          + EXTENT_BYTES
              * (page.getExtents().getLengthsCount()
                  + page.getStrips().getChunks().getLengthsCount())
          + CHILD_BYTES * (page.getChildren().getPagesCount() + page.getStrips().getStripsCount());
    }
  }

  private final RecipeCodec codec;
  private final LongConsumer hold;
  private final LongConsumer release;
  private final Node root;

  /** The pages between the root and the last leaf. */
  private final Deque<Node> path = new ArrayDeque<>();

  private final List<Node> leaves = new ArrayList<>();
  private long gatheredFrom = -1;
  private long gatheredTo;

  public PageWalk(RecipeCodec codec, Node root, LongConsumer hold, LongConsumer release) {
    this.codec = codec;
    this.root = root;
    this.hold = hold;
    this.release = release;
  }

  /** Returns consecutive leaves around the position, once {@link #gather} needs no more pages. */
  public List<Node> leaves() {
    return root.page().hasChildren() ? leaves : List.of(root);
  }

  /**
   * Returns the next page that is needed, whose body the next call brings. The walk starts at the
   * range's first leaf wherever the position lies, or its requests would show where a leaf ends.
   */
  public Optional<SegmentRef> gather(long from, long to, long position, ByteString body) {
    if (from != gatheredFrom || (!leaves.isEmpty() && position < leaves.getFirst().start())) {
      dropLeaves(leaf -> !leaf.covers(from));
      gatheredFrom = from;
      gatheredTo = leaves.isEmpty() ? from : leaves.getLast().end();
    }
    ByteString supplied = body;
    while (root.page().hasChildren()
        && gatheredTo < to
        && (leaves.size() < MAX_LEAVES || gatheredTo <= position)) {
      if (leaves.size() == MAX_LEAVES) {
        dropLeaves(_ -> true);
      }
      while (!path.isEmpty() && !path.element().covers(gatheredTo)) {
        release.accept(path.pop().heldBytes());
      }
      Node parent = path.isEmpty() ? root : path.element();
      long start = parent.start();
      Iterator<Child> children = parent.page().getChildren().getPagesList().iterator();
      Child child = children.next();
      while (gatheredTo - start >= child.getSize()) {
        start += child.getSize();
        child = children.next();
      }
      if (supplied.isEmpty()) {
        return Optional.of(child.getPage());
      }
      var node = new Node(codec.decryptPage(child, supplied), start, start + child.getSize());
      supplied = ByteString.EMPTY;
      hold.accept(node.heldBytes());
      if (node.page().hasChildren()) {
        path.push(node);
      } else {
        leaves.add(node);
        gatheredTo = node.end();
      }
    }
    return Optional.empty();
  }

  private void dropLeaves(Predicate<Node> unwanted) {
    leaves.stream().filter(unwanted).forEach(leaf -> release.accept(leaf.heldBytes()));
    leaves.removeIf(unwanted);
  }
}
