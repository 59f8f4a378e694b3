package dev.hapax.sdk.backup.restore;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.protobuf.ByteString;
import dev.hapax.posix.Descriptor;
import dev.hapax.posix.ErrnoException;
import dev.hapax.posix.FileNames;
import dev.hapax.posix.FileStatus;
import dev.hapax.protocol.backup.Entry;
import dev.hapax.sdk.BackupListener;
import dev.hapax.sdk.backup.tree.TreePath;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A folder that is being restored into. It is made only once something in it is wanted, and gets
 * its own mode and time when the last task in it has ended.
 */
final class TargetFolder {
  private static final byte[] LOST_AND_FOUND = "lost+found".getBytes(US_ASCII);

  /**
   * The state that all folders of a restore share.
   *
   * @param salt varies temporary names, since the snapshot may hold those of an earlier restore
   */
  record Shared(Problems problems, ProtectedFolder kept, ByteString salt) {}

  private final Entry entry;
  private final TreePath path;
  private final Descriptor descriptor;
  private final boolean isNew;
  private final boolean takesMetadata;
  private final Shared shared;

  /** The walk holds one reference, and so does each unfinished task. */
  private final AtomicInteger references = new AtomicInteger(1);

  private TargetFolder(
      Entry entry,
      TreePath path,
      Descriptor descriptor,
      boolean isNew,
      boolean takesMetadata,
      Shared shared) {
    this.entry = entry;
    this.path = path;
    this.descriptor = descriptor;
    this.isNew = isNew;
    this.takesMetadata = takesMetadata;
    this.shared = shared;
  }

  /** A target that has other files keeps its own mode and owner. */
  static TargetFolder root(Path target, Entry entry, Shared shared) throws IOException {
    if (!Files.isDirectory(target)) {
      Files.createDirectories(target);
    }
    Descriptor descriptor =
        Descriptor.WORKING_FOLDER.openFolder(FileNames.bytesOf(target), /* follows= */ true);
    try {
      List<byte[]> names = descriptor.names();
      boolean takesMetadata =
          !entry.getPassed()
              && names.stream().allMatch(it -> Arrays.equals(it, LOST_AND_FOUND))
              && Metadata.mayChange(descriptor.status());
      return new TargetFolder(
              entry, TreePath.ROOT, descriptor, names.isEmpty(), takesMetadata, shared)
          .withEarlyMetadata();
    } catch (IOException e) {
      descriptor.close();
      throw e;
    }
  }

  /**
   * Opens or makes a child folder. A wanted folder replaces whatever else has its name. An existing
   * folder that only leads to wanted files stays as it is. Returns empty for the protected folder.
   */
  Optional<TargetFolder> open(Entry child, boolean isWanted) throws IOException {
    byte[] name = Placement.nameOf(child);
    boolean isPassed = child.getPassed() || !isWanted;
    boolean isMade = make(name);
    if (!isMade) {
      FileStatus existing = descriptor.statusOf(name, /* follows= */ false);
      if (shared.kept().is(existing)) {
        return Optional.empty();
      } else if (existing.identity().isFolder()) {
        return Optional.of(openExisting(child, name, isPassed));
      } else if (isPassed || child.getFollowed()) {
        throw new IOException(
            "it is a link or a file here, and a restore follows no link; choose another target");
      }
      descriptor.remove(name);
      descriptor.makeFolder(name);
    }
    var made =
        new TargetFolder(
            child,
            path.resolve(child.getName()),
            descriptor.openFolder(name, /* follows= */ false),
            /* isNew= */ true,
            /* takesMetadata= */ true,
            shared);
    return Optional.of(isPassed ? made.withEarlyMetadata() : made);
  }

  Descriptor descriptor() {
    return descriptor;
  }

  TreePath path() {
    return path;
  }

  ByteString salt() {
    return shared.salt();
  }

  /** Returns whether the folder holds only what this restore has put there. */
  boolean isNew() {
    return isNew;
  }

  void retain() {
    references.incrementAndGet();
  }

  void release() {
    if (references.decrementAndGet() == 0) {
      shared
          .problems()
          .attempt(
              path,
              () -> {
                try (descriptor) {
                  if (takesMetadata) {
                    Metadata.apply(descriptor, entry, path, shared.problems());
                  }
                }
              });
    }
  }

  /** Applies the metadata now, because a repeat of an interrupted restore leaves it unchanged. */
  private TargetFolder withEarlyMetadata() {
    if (takesMetadata) {
      Metadata.apply(
          descriptor,
          entry.toBuilder().setMode(entry.getMode() | 0700).build(),
          path,
          new Problems(BackupListener.NONE));
    }
    return this;
  }

  /** Opens the folder with O_PATH, which needs no right to read it. */
  private TargetFolder openExisting(Entry child, byte[] name, boolean isPassed) throws IOException {
    Descriptor folder = descriptor.openPath(name);
    try {
      FileStatus status = folder.status();
      if (!status.identity().isFolder()) {
        throw new IOException("it was replaced during the restore");
      }
      // An earlier restore may have left the folder read-only.
      if (!isPassed && (status.mode() & 0700) != 0700) {
        folder.setMode(status.mode() | 0700);
      }
    } catch (IOException e) {
      folder.close();
      throw e;
    }
    return new TargetFolder(
        child, path.resolve(child.getName()), folder, /* isNew= */ false, !isPassed, shared);
  }

  private boolean make(byte[] name) throws IOException {
    try {
      descriptor.makeFolder(name);
      return true;
    } catch (ErrnoException e) {
      e.rethrowUnless(ErrnoException.EEXIST);
      return false;
    }
  }
}
