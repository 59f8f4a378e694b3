package dev.hapax.sdk.backup.restore;

import dev.hapax.posix.Descriptor;
import dev.hapax.posix.ErrnoException;
import dev.hapax.posix.FileNames;
import dev.hapax.posix.FileStatus;
import dev.hapax.protocol.backup.Entry;
import dev.hapax.sdk.backup.tree.TreePath;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A folder that is being restored into. It is made only once something in it is wanted, and gets
 * its own mode and time when the last task in it has ended.
 */
final class TargetFolder {
  private final Entry entry;
  private final TreePath path;
  private final Descriptor descriptor;
  private final boolean isNew;
  private final boolean takesMetadata;
  private final Problems problems;

  /** The walk, and each task that has not ended. */
  private final AtomicInteger users = new AtomicInteger(1);

  private TargetFolder(
      Entry entry,
      TreePath path,
      Descriptor descriptor,
      boolean isNew,
      boolean takesMetadata,
      Problems problems) {
    this.entry = entry;
    this.path = path;
    this.descriptor = descriptor;
    this.isNew = isNew;
    this.takesMetadata = takesMetadata;
    this.problems = problems;
  }

  /** A target that has other files keeps its own mode and owner. */
  static TargetFolder root(Path target, Entry entry, Problems problems) throws IOException {
    if (!Files.isDirectory(target)) {
      Files.createDirectories(target);
    }
    Descriptor descriptor =
        Descriptor.WORKING_FOLDER.openFolder(FileNames.bytesOf(target), /* follows= */ true);
    try {
      boolean isEmpty = descriptor.names().isEmpty();
      boolean takesMetadata = isEmpty && !entry.getAncestor();
      return new TargetFolder(entry, TreePath.ROOT, descriptor, isEmpty, takesMetadata, problems);
    } catch (IOException e) {
      descriptor.close();
      throw e;
    }
  }

  /** It replaces whatever else has the name, unless the snapshot only passes through it. */
  TargetFolder open(Entry child) throws IOException {
    byte[] name = Placement.nameOf(child);
    boolean isMade = make(name);
    if (!isMade && !descriptor.statusOf(name, /* follows= */ false).identity().isFolder()) {
      if (child.getAncestor()) {
        throw new IOException(
            "it is a link or a file here, and a restore follows no link; choose another target");
      }
      descriptor.remove(name);
      isMade = make(name);
    }
    boolean takesMetadata = isMade || !child.getAncestor();
    if (!isMade && takesMetadata) {
      allowChanges(name);
    }
    return new TargetFolder(
        child,
        path.resolve(child.getName()),
        descriptor.openFolder(name, /* follows= */ false),
        isMade,
        takesMetadata,
        problems);
  }

  Descriptor descriptor() {
    return descriptor;
  }

  TreePath path() {
    return path;
  }

  /** Whether it has nothing but what this restore has put there. */
  boolean isNew() {
    return isNew;
  }

  void retain() {
    users.incrementAndGet();
  }

  void release() {
    if (users.decrementAndGet() == 0) {
      problems.attempt(
          path,
          () -> {
            try (descriptor) {
              if (takesMetadata) {
                Metadata.apply(descriptor, entry, path, problems);
              }
            }
          });
    }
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

  /** An earlier restore may have left it read-only. */
  private void allowChanges(byte[] name) throws IOException {
    try (Descriptor folder = descriptor.pin(name)) {
      FileStatus status = folder.status();
      if (status.identity().isFolder() && (status.mode() & 0700) != 0700) {
        folder.setMode(status.mode() | 0700);
      }
    }
  }
}
