package dev.hapax.sdk.backup.tree;

import static java.util.Objects.requireNonNull;

import dev.hapax.posix.FileStatus;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.backup.Block;
import dev.hapax.sdk.FileChange;
import dev.hapax.sdk.SnapshotFile;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Compares two trees. It reads no folder that is the same in both. */
public final class Diff {
  /** Two folders of one path, and the next entry of each. Either may be missing. */
  private static final class Level {
    private final Side before;
    private final Side after;

    Level(@Nullable StoredFile before, @Nullable StoredFile after) {
      this.before = new Side(before);
      this.after = new Side(after);
    }
  }

  private static final class Side {
    private final Iterator<SnapshotFile> rest;
    private @Nullable StoredFile next;

    Side(@Nullable StoredFile folder) {
      rest =
          isFolder(folder)
              ? requireNonNull(folder).children().iterator()
              : Collections.emptyIterator();
      var _ = take();
    }

    @Nullable StoredFile take() {
      StoredFile taken = next;
      next = rest.hasNext() ? (StoredFile) rest.next() : null;
      return taken;
    }
  }

  private Diff() {}

  public static void of(StoredFile beforeRoot, StoredFile afterRoot, Consumer<FileChange> each) {
    Deque<Level> levels = new ArrayDeque<>(List.of(new Level(beforeRoot, afterRoot)));
    while (!levels.isEmpty()) {
      Level level = levels.getFirst();
      int order = order(level.before.next, level.after.next);
      StoredFile before = order <= 0 ? level.before.take() : null;
      StoredFile after = order >= 0 ? level.after.take() : null;
      if (before == null && after == null) {
        levels.pop();
        continue;
      }
      changeOf(before, after).ifPresent(each);
      boolean isSame =
          before != null
              && after != null
              && before.entry().getContent().equals(after.entry().getContent());
      if (!isSame && (isFolder(before) || isFolder(after))) {
        levels.push(new Level(before, after));
      }
    }
  }

  private static int order(@Nullable StoredFile before, @Nullable StoredFile after) {
    if (before == null || after == null) {
      return before == null ? 1 : -1;
    }
    return Bytes.compare(before.entry().getName(), after.entry().getName());
  }

  private static boolean isFolder(@Nullable StoredFile file) {
    return file != null && file.type() == SnapshotFile.Type.FOLDER;
  }

  private static Optional<FileChange> changeOf(
      @Nullable StoredFile before, @Nullable StoredFile after) {
    if (before == null || after == null) {
      return Optional.of(
          before == null
              ? new FileChange(FileChange.Kind.ADDED, requireNonNull(after))
              : new FileChange(FileChange.Kind.REMOVED, before));
    }
    if (!haveSameContent(before, after)) {
      return Optional.of(new FileChange(FileChange.Kind.MODIFIED, after));
    }
    // A folder's time is ignored, because it only repeats that something inside has changed.
    boolean isSame =
        before.mode() == after.mode()
            && before.uid() == after.uid()
            && before.gid() == after.gid()
            && (isFolder(after) || before.modified().equals(after.modified()))
            && before.entry().getAttributesList().equals(after.entry().getAttributesList());
    return isSame ? Optional.empty() : Optional.of(new FileChange(FileChange.Kind.METADATA, after));
  }

  private static boolean haveSameContent(StoredFile before, StoredFile after) {
    if (FileStatus.typeOf(before.mode()) != FileStatus.typeOf(after.mode())
        || before.size() != after.size()
        || before.device() != after.device()
        || !before.entry().getData().equals(after.entry().getData())) {
      return false;
    }
    if (isFolder(after) || before.entry().getContent().equals(after.entry().getContent())) {
      return true;
    }
    Trees.Cursor<Block> old = before.trees().blocksOf(before.entry());
    Trees.Cursor<Block> now = after.trees().blocksOf(after.entry());
    for (Block block = now.next(); block != null; block = now.next()) {
      Block other = old.next();
      if (other == null
          || other.getLength() != block.getLength()
          || !other.getHash().equals(block.getHash())) {
        return false;
      }
    }
    return true;
  }
}
