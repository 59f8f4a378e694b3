package dev.hapax.sdk.backup.tree;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.backup.Block;
import dev.hapax.protocol.backup.Node;
import dev.hapax.sdk.backup.store.PackFormat;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Finds all blocks that snapshots need. A node that they share is read only once. */
public final class BlockWalk {
  /** At this limit the walk forgets which nodes it has read, which only costs time. */
  private static final int MAX_REMEMBERED_NODES = 500_000;

  private final Trees trees;
  private final BiConsumer<Block, PackFormat> visitor;

  /** Nodes are keyed by hash, because a forged snapshot could claim another node's location. */
  private final Set<ByteString> read = new HashSet<>();

  /** The visitor may be called more than once for a block. */
  public BlockWalk(Trees trees, BiConsumer<Block, PackFormat> visitor) {
    this.trees = trees;
    this.visitor = visitor;
  }

  /** Returns whether all nodes under the root can be read, and all blocks pass the test. */
  public static boolean allMatch(Trees trees, Node root, Predicate<Block> test) {
    var matches = new AtomicBoolean(true);
    new BlockWalk(trees, (block, _) -> matches.compareAndSet(true, test.test(block)))
        .walk(root, _ -> matches.set(false));
    return matches.get();
  }

  /** If {@code damaged} throws, this instance must not be used again. */
  public void walk(Node root, Consumer<Refusal> damaged) {
    Deque<Block> pending = new ArrayDeque<>();
    visit(root, pending);
    while (!pending.isEmpty()) {
      Block next = pending.pop();
      visitor.accept(next, PackFormat.NODES);
      if (!read.contains(next.getHash())) {
        try {
          visit(trees.read(next), pending);
          remember(next);
        } catch (Refusal refusal) {
          refusal.rethrowUnlessDamage();
          damaged.accept(refusal);
        }
      }
    }
  }

  private void remember(Block node) {
    if (read.size() == MAX_REMEMBERED_NODES) {
      read.clear();
    }
    read.add(Bytes.detach(node.getHash()));
  }

  private void visit(Node node, Deque<Block> pending) {
    for (Block block : node.getBlocksList()) {
      if (!Trees.isHole(block)) {
        visitor.accept(block, PackFormat.CONTENT);
      }
    }
    node.getChildrenList().reversed().forEach(child -> pending.push(child.getNode()));
    node.getEntriesList().forEach(entry -> visit(entry.getContent(), pending));
  }
}
