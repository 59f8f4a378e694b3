package dev.hapax.sdk.backup.restore;

import com.google.protobuf.ByteString;
import dev.hapax.posix.Descriptor;
import dev.hapax.posix.FileStatus;
import dev.hapax.protocol.backup.Block;
import dev.hapax.protocol.backup.Entry;
import dev.hapax.sdk.backup.store.Hashes;
import dev.hapax.sdk.backup.store.PackFormat;
import dev.hapax.sdk.backup.tree.Trees;
import java.io.IOException;

/** Finds files in the target that are already correct, so that a repeated restore skips them. */
final class ExistingFiles {
  private final Trees trees;
  private final Problems problems;
  private final byte[] buffer = new byte[PackFormat.MAX_BLOCK_BYTES];

  ExistingFiles(Trees trees, Problems problems) {
    this.trees = trees;
    this.problems = problems;
  }

  /** If the existing file has the entry's bytes, applies the entry's metadata and returns true. */
  boolean keep(TargetFolder folder, Entry entry) {
    if (folder.isNew() || !entry.getData().isEmpty()) {
      return false;
    }
    try {
      byte[] name = Placement.nameOf(entry);
      if (!mayStay(folder.descriptor().statusOf(name, /* follows= */ false), entry)) {
        return false;
      }
      try (Descriptor file = folder.descriptor().openFile(name, /* follows= */ false)) {
        if (!mayStay(file.status(), entry) || !hasContent(file, entry)) {
          return false;
        }
        Metadata.apply(file, entry, folder.path().resolve(entry.getName()), problems);
        return true;
      }
    } catch (IOException e) {
      return false;
    }
  }

  /**
   * Rejects a file with other hard links, which may lie outside the target. Also rejects a file
   * with another owner or mode, because someone who could write to it may still have it open.
   */
  private static boolean mayStay(FileStatus status, Entry entry) {
    return status.links() == 1
        && status.size() == entry.getSize()
        && status.mode() == entry.getMode()
        && Metadata.hasOwner(status, entry);
  }

  private boolean hasContent(Descriptor file, Entry entry) throws IOException {
    Trees.Cursor<Block> blocks = trees.blocksOf(entry);
    long position = 0;
    for (Block block;
        (block = blocks.nextPastDamage(_ -> {})) != null;
        position += block.getLength()) {
      boolean isSame =
          Trees.isHole(block)
              ? file.nextData(position).orElse(Long.MAX_VALUE) >= position + block.getLength()
              : hashAt(file, position, block.getLength()).equals(block.getHash());
      if (!isSame) {
        return false;
      }
    }
    return position == entry.getSize();
  }

  private ByteString hashAt(Descriptor file, long position, long length) throws IOException {
    return Hashes.of(
        buffer, 0, file.read(buffer, 0, Math.clamp(length, 0, buffer.length), position));
  }
}
