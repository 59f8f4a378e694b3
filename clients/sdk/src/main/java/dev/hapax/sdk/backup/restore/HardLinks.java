package dev.hapax.sdk.backup.restore;

import com.google.protobuf.ByteString;
import dev.hapax.posix.Descriptor;
import dev.hapax.protocol.backup.Entry;
import dev.hapax.sdk.backup.store.Times;
import dev.hapax.sdk.backup.tree.TreePath;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/** Remembers where a file's first name was restored, until its other names have been seen. */
final class HardLinks {
  /** The time is included, because an inode may have been reused during the backup. */
  private record Identity(int fileSystem, long inode, Instant modified, long size) {}

  /** A file's first name. The outcome tells whether the file was restored. */
  record First(TreePath path, CompletableFuture<Boolean> outcome, AtomicInteger namesLeft) {}

  private final Map<Identity, First> firsts = new HashMap<>();

  Optional<First> earlierNameOf(Entry entry) {
    First first = entry.getLinks() > 1 ? firsts.get(identityOf(entry)) : null;
    if (first != null && first.namesLeft().decrementAndGet() == 0) {
      firsts.remove(identityOf(entry));
    }
    return Optional.ofNullable(first);
  }

  void remember(Entry entry, TreePath path, CompletableFuture<Boolean> outcome) {
    if (entry.getLinks() > 1) {
      firsts.put(
          identityOf(entry), new First(path, outcome, new AtomicInteger(entry.getLinks() - 1)));
    }
  }

  /** Makes the hard link, or returns false if that fails. */
  static boolean link(Descriptor root, First first, Descriptor folder, byte[] name) {
    try {
      boolean exists = first.outcome().join();
      if (exists) {
        link(root, first.path(), folder, name);
      }
      return exists;
    } catch (IOException e) {
      return false;
    }
  }

  /** Looks up the first name's folder again, as it has been closed, and follows no link. */
  private static void link(Descriptor root, TreePath first, Descriptor folder, byte[] name)
      throws IOException {
    List<ByteString> names = first.names();
    Descriptor holder = root.openPath(new byte[] {'.'});
    try {
      for (ByteString each : names.subList(0, names.size() - 1)) {
        Descriptor above = holder;
        holder = above.openPath(each.toByteArray());
        above.close();
      }
      folder.makeHardLink(name, holder, names.getLast().toByteArray());
    } finally {
      holder.close();
    }
  }

  private static Identity identityOf(Entry entry) {
    return new Identity(
        entry.getFileSystem(),
        entry.getInode(),
        Times.instantOf(entry.getModified()),
        entry.getSize());
  }
}
