package dev.hapax.sdk.backup.create;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.backup.Block;
import dev.hapax.protocol.backup.Entry;
import dev.hapax.protocol.backup.Node;
import dev.hapax.sdk.backup.store.Hashes;
import dev.hapax.sdk.backup.store.PackFormat;
import dev.hapax.sdk.backup.store.PackReader;
import dev.hapax.sdk.backup.store.Packs;
import dev.hapax.sdk.backup.tree.BlockWalk;
import dev.hapax.sdk.backup.tree.Trees;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Stores blocks, unless this run or its parent snapshot has stored the same bytes already. */
final class BlockWriter implements AutoCloseable {
  private static final int SMALL_BLOCK_BYTES = 64 * 1024;
  private static final int NEAR_BYTES = 4 << 20;
  private static final int RECENT_PLACES = 4;

  private final Deque<Block> recentlyFound = new ArrayDeque<>();
  private final BlockIndex index = new BlockIndex();
  private final Set<ByteString> usedPacks = new HashSet<>();
  private final Packs packs;
  private final Trees trees;
  private final Node parent;
  private final PackWriter content;
  private final PackWriter nodes;
  private boolean isParentIndexed;

  /** The last pack is cached, because most files lie in the same pack as the file before. */
  private @Nullable ByteString lastUsed;

  /** If there is no parent snapshot, {@code parent} is an empty node. */
  BlockWriter(Packs packs, Node parent, ByteString run, PackWriter.Store store) {
    this.packs = packs;
    this.parent = parent;
    // Nodes are indexed as they are read, because an unchanged folder yields the same node.
    trees = new Trees(new PackReader(packs), index::add);
    content = new PackWriter(PackFormat.CONTENT, run, store);
    nodes = new PackWriter(PackFormat.NODES, run, store);
  }

  /** Returns the reader for the parent's tree. */
  Trees trees() {
    return trees;
  }

  Set<ByteString> usedPacks() {
    return usedPacks;
  }

  /** Makes a stored block available for reuse, unless its pack has been lost. */
  void addToIndex(Block block) {
    if (packs.contains(block.getPack())) {
      index.add(block);
    }
  }

  /** Adds a whole small file. {@code old} is the parent's content for the same path. */
  Block addSmallFile(byte[] bytes, ByteString hash, Node old) {
    for (Block block : old.getBlocksList()) {
      if (block.getHash().equals(hash)
          && block.getLength() == bytes.length
          && usePack(block.getPack())) {
        return block;
      }
    }
    return markUsed(
        find(hash, bytes.length)
            .filter(this::isWorthSharing)
            .orElseGet(() -> {
              List<Block> ranges = earlierBlocksOf(old).rangesFor(0, bytes.length, hash);
              return remember(content.add(bytes, 0, bytes.length, hash, ranges));
            }));
  }

  EarlierBlocks earlierBlocksOf(Node old) {
    Trees.Cursor<Block> blocks = trees.blocksOf(Entry.newBuilder().setContent(old).build());
    return new EarlierBlocks(() -> blocks.nextPastDamage(_ -> {}));
  }

  /** Adds one block of a file that is not small. It begins at {@code position} in the file. */
  Block addBlock(byte[] bytes, int offset, int length, long position, EarlierBlocks earlier) {
    ByteString hash = Hashes.of(bytes, offset, length);
    List<Block> ranges = earlier.rangesFor(position, length, hash);
    return markUsed(
        find(hash, length)
            .orElseGet(() -> remember(content.add(bytes, offset, length, hash, ranges))));
  }

  private Optional<Block> find(ByteString hash, int length) {
    if (!isParentIndexed && index.find(hash, length).isEmpty()) {
      // The file may have moved. The parent is indexed only now, as unchanged files need no
      // index.
      isParentIndexed = true;
      addAllToIndex(parent);
    }
    return index.find(hash, length);
  }

  /**
   * A restore needs a separate request for a block that lies far from its neighbours. So a small
   * file is uploaded again, unless the preceding files were found nearby, as in a moved folder.
   */
  private boolean isWorthSharing(Block found) {
    boolean isNear =
        recentlyFound.removeIf(it ->
            it.getPack().equals(found.getPack())
                && Math.abs(it.getOffset() - found.getOffset()) < NEAR_BYTES);
    recentlyFound.addLast(found);
    if (recentlyFound.size() > RECENT_PLACES) {
      recentlyFound.removeFirst();
    }
    return isNear || found.getLength() >= SMALL_BLOCK_BYTES;
  }

  Block addNode(Node node) {
    byte[] bytes = Format.BACKUP_NODE.encode(node);
    ByteString hash = Hashes.of(bytes, 0, bytes.length);
    return markUsed(
        index
            .find(hash, bytes.length)
            .orElseGet(() -> remember(nodes.add(bytes, 0, bytes.length, hash, List.of()))));
  }

  /** Reuses all blocks of a file of the parent. Returns false if any of them has been lost. */
  boolean reuseBlocksOf(Node file) {
    if (file.getChildrenCount() == 0) {
      for (Block block : file.getBlocksList()) {
        if (!Trees.isHole(block) && !usePack(block.getPack())) {
          return false;
        }
      }
      return true;
    }
    return BlockWalk.allMatch(trees, file, block -> usePack(block.getPack()));
  }

  /** Records that the snapshot needs the pack. Returns false if the pack has been lost. */
  private boolean usePack(ByteString pack) {
    if (!pack.equals(lastUsed)) {
      if (!packs.contains(pack)) {
        return false;
      }
      lastUsed = Bytes.detach(pack);
      usedPacks.add(lastUsed);
    }
    return true;
  }

  /** Makes the blocks of all files under a node of the parent available for reuse. */
  void addAllToIndex(Node node) {
    new BlockWalk(
            trees,
            (block, format) -> {
              if (format == PackFormat.CONTENT) {
                addToIndex(block);
              }
            })
        .walk(node, _ -> {});
  }

  /** Waits until the new packs are stored, and returns their total size. */
  long finish() {
    nodes.flush();
    return content.finish() + nodes.finish();
  }

  @Override
  public void close() {
    try (nodes) {
      content.close();
    }
  }

  private Block remember(Block added) {
    index.add(added);
    return added;
  }

  private Block markUsed(Block block) {
    usedPacks.add(block.getPack());
    return block;
  }
}
