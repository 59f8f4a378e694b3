package dev.hapax.sdk.backup.create;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import dev.hapax.protocol.backup.Block;
import dev.hapax.protocol.backup.Child;
import dev.hapax.protocol.backup.Entry;
import dev.hapax.protocol.backup.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.zip.CRC32C;

/**
 * Splits a folder's entries or a file's blocks into a tree of nodes. The items' checksums decide
 * where a node ends, so adding or removing an item changes only the nodes above it.
 */
final class TreeBuilder {
  /** One item in 128 ends a node, and one node in 128 ends its parent. */
  private static final int BITS_PER_LEVEL = 7;

  private static final int MAX_NODE_BYTES = 128 * 1024;

  /** A file with up to this many blocks lists them in its entry. */
  private static final int MAX_BLOCKS_IN_ENTRY = 4;

  /** The node that is being filled at one height. */
  private static final class Level {
    private final Node.Builder node = Node.newBuilder();
    private final Child.Builder summary = Child.newBuilder();
    private int bytes;

    void count(MessageLite item, ByteString firstName, long size) {
      if (bytes == 0) {
        summary.setFirstName(firstName);
      }
      summary.setSize(summary.getSize() + size);
      bytes += item.getSerializedSize();
    }
  }

  private final Function<Node, Block> store;

  /** The leaf comes first. */
  private final List<Level> levels = new ArrayList<>(List.of(new Level()));

  TreeBuilder(Function<Node, Block> store) {
    this.store = store;
  }

  /** Adds an entry. Entries must come in the order of their names. */
  void add(Entry entry) {
    levels.getFirst().node.addEntries(entry);
    levels.getFirst().count(entry, entry.getName(), 0);
    endNodesAt(entry.getName());
  }

  void add(Block block) {
    levels.getFirst().node.addBlocks(block);
    levels.getFirst().count(block, ByteString.EMPTY, block.getLength());
    endNodesAt(block.getHash());
  }

  /** Returns the root, which is small enough for an entry. */
  Node finish() {
    for (int height = 0; ; height++) {
      Node.Builder node = levels.get(height).node;
      boolean isSmall =
          node.getEntriesCount() == 0
              && node.getBlocksCount() <= MAX_BLOCKS_IN_ENTRY
              && node.getChildrenCount() <= 1;
      if (height == levels.size() - 1 && isSmall) {
        return node.build();
      }
      if (levels.get(height).bytes > 0) {
        end(height);
      }
    }
  }

  private void endNodesAt(ByteString item) {
    var checksum = new CRC32C();
    checksum.update(item.toByteArray());
    // Trailing ones are counted rather than zeros, because a hole's checksum is zero.
    int ended = Long.numberOfTrailingZeros(~checksum.getValue()) / BITS_PER_LEVEL;
    for (int height = 0; height < ended || levels.get(height).bytes >= MAX_NODE_BYTES; height++) {
      end(height);
    }
  }

  private void end(int height) {
    Level full = levels.set(height, new Level());
    Child child = full.summary.setNode(store.apply(full.node.build())).build();
    if (height == levels.size() - 1) {
      levels.add(new Level());
    }
    levels.get(height + 1).node.addChildren(child);
    levels.get(height + 1).count(child, child.getFirstName(), child.getSize());
  }
}
