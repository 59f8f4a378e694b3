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
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Finds all blocks that snapshots need. It reads a node that they share only once. */
public final class BlockWalk {
  /** Past this it forgets what it has read, which only costs time. */
  private static final int MAX_REMEMBERED_NODES = 500_000;

  private final Trees trees;
  private final BiConsumer<Block, PackFormat> visitor;

  /** By their hashes: a false snapshot could name the place of a node that it does not lead to. */
  private final Set<ByteString> read = new HashSet<>();

  /** The visitor may hear of a block more than once. */
  public BlockWalk(Trees trees, BiConsumer<Block, PackFormat> visitor) {
    this.trees = trees;
    this.visitor = visitor;
  }

  /** If the listener for damaged nodes throws, the walk is of no further use. */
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
