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
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Gives each block a place: one that this run or its parent snapshot has for those bytes, or a new
 * one.
 */
final class BlockWriter implements AutoCloseable {
  private final BlockIndex index = new BlockIndex();
  private final Set<ByteString> usedPacks = new HashSet<>();
  private final Packs packs;
  private final Trees trees;
  private final Node parent;
  private final PackWriter content;
  private final PackWriter nodes;
  private boolean knowsParent;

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

  Block addContent(byte[] bytes, int offset, int length) {
    ByteString hash = Hashes.of(bytes, offset, length);
    if (!knowsParent && index.find(hash, length).isEmpty()) {
      // Only now, since a night without changes needs none of it. The file may have been moved.
      knowsParent = true;
      offerAll(parent);
    }
    return place(content, bytes, offset, length, hash);
  }

  Block addNode(Node node) {
    byte[] bytes = Format.BACKUP_NODE.encode(node);
    return place(nodes, bytes, 0, bytes.length, Hashes.of(bytes, 0, bytes.length));
  }

  /** Takes over all blocks of a file of the parent. Returns false if any of them has been lost. */
  boolean inherit(Node file) {
    var isWhole = new AtomicBoolean(true);
    Set<ByteString> needed = new HashSet<>();
    new BlockWalk(trees, (block, _) -> needed.add(block.getPack()))
        .walk(file, _ -> isWhole.set(false));
    if (!isWhole.get() || !packs.ids().containsAll(needed)) {
      return false;
    }
    needed.removeIf(usedPacks::contains);
    needed.forEach(pack -> usedPacks.add(Bytes.detach(pack)));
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

  private Block place(PackWriter writer, byte[] bytes, int offset, int length, ByteString hash) {
    Block block =
        index
            .find(hash, length)
            .orElseGet(() -> {
              Block added = writer.add(bytes, offset, length, hash);
              index.add(added);
              return added;
            });
    usedPacks.add(block.getPack());
    return block;
  }
}
