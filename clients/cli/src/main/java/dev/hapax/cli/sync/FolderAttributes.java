package dev.hapax.cli.sync;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.hapax.cli.files.FileMetadata;
import dev.hapax.cli.files.FileStamp;
import dev.hapax.cli.files.TargetFolder;
import dev.hapax.posix.Libc;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;

/**
 * The modes and times of a download's folders. They are set last, since a change in a folder moves
 * its time, and its mode may forbid the change.
 */
final class FolderAttributes {
  private static final int OWNER_MAY_CHANGE = 0700;

  /** A folder's attributes. The ETag is present if they come from an object. */
  private record Wanted(FileMetadata metadata, Optional<String> etag) {}

  private final SyncContext sync;
  private final TargetFolder target;
  private final NavigableMap<String, Wanted> byName = new ConcurrentSkipListMap<>();

  FolderAttributes(SyncContext sync, TargetFolder target) {
    this.sync = sync;
    this.target = target;
  }

  /** Makes the folder writable by its owner. Its stamp is restored later unless replaced. */
  void keep(String name, FileStamp stamp) throws IOException {
    byName.put(name, new Wanted(FileMetadata.of(stamp), Optional.empty()));
    if ((stamp.mode() & OWNER_MAY_CHANGE) != OWNER_MAY_CHANGE) {
      setMode(target.resolve(name), stamp.mode() | OWNER_MAY_CHANGE);
    }
  }

  /** Records the folder's attributes. Others lose their rights at once, before its files arrive. */
  void set(String name, Path folder, FileMetadata metadata, String etag) throws IOException {
    if (metadata.mode().isPresent()) {
      setMode(folder, metadata.mode().get() | OWNER_MAY_CHANGE);
    }
    Optional<Integer> kept =
        Optional.ofNullable(byName.get(name)).flatMap(it -> it.metadata.mode());
    var wanted = new FileMetadata(false, metadata.mode().or(() -> kept), metadata.modified());
    byName.put(name, new Wanted(wanted, Optional.of(etag)));
  }

  /** Sets the deepest folders first, since a parent's mode may bar the way to them. */
  void finish() {
    byName
        .descendingMap()
        .forEach((name, wanted) -> {
          try {
            finish(name, wanted);
          } catch (IOException | RuntimeException e) {
            sync.report().failed(name, e);
          }
        });
  }

  private void finish(String name, Wanted wanted) throws IOException {
    // The folder may have been deleted, or never have been moved into its place.
    if (!target.hasFolder(name)) {
      return;
    }
    Path folder = target.pathOf(name);
    FileMetadata metadata = wanted.metadata();
    if (metadata.modified().isPresent()
        && !metadata.modified().get().equals(FileStamp.of(folder).modified())) {
      Libc.setModified(folder, metadata.modified().get());
    }
    if (metadata.mode().isPresent()) {
      setMode(folder, metadata.mode().get());
    }
    if (wanted.etag().isPresent()) {
      sync.cache().add(name, wanted.etag().get(), FileStamp.of(folder));
    }
  }

  private static void setMode(Path folder, int mode) throws IOException {
    if (FileStamp.of(folder).mode() != mode) {
      Files.setAttribute(folder, "unix:mode", mode, NOFOLLOW_LINKS);
    }
  }
}
