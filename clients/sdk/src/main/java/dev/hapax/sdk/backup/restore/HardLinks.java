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

/** Remembers where the first name of a file has gone, until its other names have come. */
final class HardLinks {
  /** With the time, since an inode may have gone to another file during the backup. */
  private record Identity(int fileSystem, long inode, Instant modified, long size) {}

  /** The outcome tells whether the file has come back. */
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

  /** Returns false if it cannot. */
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

  /** The first name's folder has been closed, so it is looked up again, through no link. */
  private static void link(Descriptor root, TreePath first, Descriptor folder, byte[] name)
      throws IOException {
    List<ByteString> names = first.names();
    Descriptor holder = root.pin(new byte[] {'.'});
    try {
      for (ByteString each : names.subList(0, names.size() - 1)) {
        Descriptor above = holder;
        holder = above.pin(each.toByteArray());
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
