package dev.hapax.sdk.backup.tree;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.backup.Block;
import dev.hapax.protocol.backup.Child;
import dev.hapax.protocol.backup.Entry;
import dev.hapax.protocol.backup.Node;
import dev.hapax.sdk.backup.store.PackReader;
import dev.hapax.sdk.backup.store.Packs;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads folders' entries and files' blocks from the nodes that they are split into. */
public final class Trees {
  private final PackReader reader;
  private final Consumer<Block> observer;

  public Trees(Packs packs) {
    this(new PackReader(packs), _ -> {});
  }

  /** The observer is called for each node that has been read. */
  public Trees(PackReader reader, Consumer<Block> observer) {
    this.reader = reader;
    this.observer = observer;
  }

  public static boolean isHole(Block block) {
    return block.getPack().isEmpty();
  }

  public Node read(Block block) {
    reader.prefetchAround(block);
    Node node = Format.BACKUP_NODE.decode(reader.read(block), Node.parser());
    observer.accept(block);
    return node;
  }

  public Cursor<Entry> entriesOf(Entry folder) {
    return new Cursor<>(folder.getContent(), Node::getEntriesList);
  }

  public Cursor<Block> blocksOf(Entry file) {
    return new Cursor<>(file.getContent(), Node::getBlocksList);
  }

  public Optional<Entry> find(Entry folder, ByteString name) {
    Node node = folder.getContent();
    while (node.getChildrenCount() > 0) {
      Child holder = node.getChildren(0);
      for (Child child : node.getChildrenList()) {
        holder = Bytes.compare(child.getFirstName(), name) <= 0 ? child : holder;
      }
      node = read(holder.getNode());
    }
    return node.getEntriesList().stream().filter(it -> it.getName().equals(name)).findFirst();
  }

  /**
   * Iterates over a list. It throws at a damaged node, and the next call goes on past that node.
   */
  public final class Cursor<T> {
    private final Function<Node, List<T>> itemsOf;
    private final Deque<Child> pending = new ArrayDeque<>();
    private Iterator<T> items = Collections.emptyIterator();

    private Cursor(Node root, Function<Node, List<T>> itemsOf) {
      this.itemsOf = itemsOf;
      enter(root);
    }

    /** Returns the next item, or null at the end. */
    public @Nullable T next() {
      while (!items.hasNext() && !pending.isEmpty()) {
        enter(read(pending.pop().getNode()));
      }
      return items.hasNext() ? items.next() : null;
    }

    /** Returns the next item or null, and reports each damaged node instead of throwing. */
    public @Nullable T nextPastDamage(Consumer<Refusal> damaged) {
      while (true) {
        try {
          return next();
        } catch (Refusal refusal) {
          refusal.rethrowUnlessDamage();
          damaged.accept(refusal);
        }
      }
    }

    /** Skips a file's nodes that end before the position, and returns how many bytes they hold. */
    long skipNodesBefore(long position) {
      long skipped = 0;
      while (!items.hasNext() && !pending.isEmpty()) {
        Child child = pending.pop();
        if (child.getSize() <= position - skipped) {
          skipped += child.getSize();
        } else {
          enter(read(child.getNode()));
        }
      }
      return skipped;
    }

    private void enter(Node node) {
      items = itemsOf.apply(node).iterator();
      node.getChildrenList().reversed().forEach(pending::push);
    }
  }
}
