package dev.hapax.sdk.backup.create;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.backup.Block;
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
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Gives each block a place: one that this run or its parent snapshot has for those bytes, or a new
 * one.
 */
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
  private boolean knowsParent;

  /** Most files lie in the same pack as the one before. */
  private @Nullable ByteString lastUsed;

  /** Without a parent, its root is an empty node. */
  BlockWriter(Packs packs, Node parent, ByteString run, PackWriter.Store store) {
    this.packs = packs;
    this.parent = parent;
    // A folder that has not changed gives the very node that has just been read.
    trees = new Trees(new PackReader(packs), index::add);
    content = new PackWriter(PackFormat.CONTENT, run, store);
    nodes = new PackWriter(PackFormat.NODES, run, store);
  }

  /** For reading the parent. */
  Trees trees() {
    return trees;
  }

  Set<ByteString> usedPacks() {
    return usedPacks;
  }

  /** For a block that is stored already, and may turn up. One whose pack has been lost is not. */
  void offer(Block block) {
    if (packs.contains(block.getPack())) {
      index.add(block);
    }
  }

  /** For all of a small file. The old content is that of the parent's file of the same path. */
  Block addSmallFile(byte[] bytes, ByteString hash, Node old) {
    for (Block block : old.getBlocksList()) {
      if (block.getHash().equals(hash)
          && block.getLength() == bytes.length
          && use(block.getPack())) {
        return block;
      }
    }
    return used(
        find(hash, bytes.length)
            .filter(this::isWorthSharing)
            .orElseGet(() -> add(content, bytes, 0, bytes.length, hash)));
  }

  /** For a piece of any other file. */
  Block addPiece(byte[] bytes, int offset, int length) {
    ByteString hash = Hashes.of(bytes, offset, length);
    return used(find(hash, length).orElseGet(() -> add(content, bytes, offset, length, hash)));
  }

  private Optional<Block> find(ByteString hash, int length) {
    if (!knowsParent && index.find(hash, length).isEmpty()) {
      // Only now, since a night without changes needs none of it. The file may have been moved.
      knowsParent = true;
      offerAll(parent);
    }
    return index.find(hash, length);
  }

  /**
   * A restore needs a request of its own for a block that lies far from its neighbours. So a small
   * file is sent again, unless the ones before it were found near that place too, as in a folder
   * that was moved.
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
    return used(
        index.find(hash, bytes.length).orElseGet(() -> add(nodes, bytes, 0, bytes.length, hash)));
  }

  /** Takes over all blocks of a file of the parent. Returns false if any of them has been lost. */
  boolean inherit(Node file) {
    if (file.getChildrenCount() == 0) {
      for (Block block : file.getBlocksList()) {
        if (!Trees.isHole(block) && !use(block.getPack())) {
          return false;
        }
      }
      return true;
    }
    var isWhole = new AtomicBoolean(true);
    new BlockWalk(trees, (block, _) -> isWhole.compareAndSet(true, use(block.getPack())))
        .walk(file, _ -> isWhole.set(false));
    return isWhole.get();
  }

  /** Returns false if the pack has been lost. */
  private boolean use(ByteString pack) {
    if (!pack.equals(lastUsed)) {
      if (!packs.contains(pack)) {
        return false;
      }
      lastUsed = Bytes.detach(pack);
      usedPacks.add(lastUsed);
    }
    return true;
  }

  /** Offers the blocks of all files under a node of the parent. */
  void offerAll(Node node) {
    new BlockWalk(
            trees,
            (block, format) -> {
              if (format == PackFormat.CONTENT) {
                offer(block);
              }
            })
        .walk(node, _ -> {});
  }

  /** Returns the bytes of the new packs, once they are stored. */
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

  private Block add(PackWriter writer, byte[] bytes, int offset, int length, ByteString hash) {
    Block added = writer.add(bytes, offset, length, hash);
    index.add(added);
    return added;
  }

  private Block used(Block block) {
    usedPacks.add(block.getPack());
    return block;
  }
}
