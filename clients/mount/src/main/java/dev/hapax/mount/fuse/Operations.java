package dev.hapax.mount.fuse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.hapax.mount.folder.Names;
import dev.hapax.mount.format.BackingFile;
import dev.hapax.mount.format.EncryptedFile;
import dev.hapax.mount.format.FileKeys;
import dev.hapax.mount.format.Layout;
import dev.hapax.mount.format.PinnedPath;
import dev.hapax.mount.format.Unreadable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.FileStore;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.cryptomator.jfuse.api.DirFiller;
import org.cryptomator.jfuse.api.Errno;
import org.cryptomator.jfuse.api.FileInfo;
import org.cryptomator.jfuse.api.FuseConfig;
import org.cryptomator.jfuse.api.FuseConnInfo;
import org.cryptomator.jfuse.api.FuseOperations;
import org.cryptomator.jfuse.api.Stat;
import org.cryptomator.jfuse.api.Statvfs;
import org.cryptomator.jfuse.api.TimeSpec;
import org.jspecify.annotations.Nullable;

/**
 * The file system's calls. Names, modes, owners and times are the backing folder's; content is
 * encrypted.
 */
final class Operations implements FuseOperations {
  private static final LinkOption ITSELF = LinkOption.NOFOLLOW_LINKS;
  private static final int ACCESS_MODE = 3;
  private static final int O_TRUNC = 01000;
  private static final int O_APPEND = 02000;
  private static final int RENAME_NOREPLACE = 1;

  private interface Call {
    int on(Path backing) throws IOException;
  }

  private interface Change {
    void on(Path backing) throws IOException;
  }

  private final Errno errno;
  private final Names names;
  private final FileKeys keys;
  private final OpenFiles files;
  private final Consumer<String> failures;

  Operations(Errno errno, Names names, FileKeys keys, OpenFiles files, Consumer<String> failures) {
    this.errno = errno;
    this.names = names;
    this.keys = keys;
    this.files = files;
    this.failures = failures;
  }

  @Override
  public Errno errno() {
    return errno;
  }

  @Override
  public Set<Operation> supportedOperations() {
    return EnumSet.complementOf(
        EnumSet.of(
            Operation.ACCESS,
            Operation.DESTROY,
            Operation.OPEN_DIR,
            Operation.RELEASE_DIR,
            Operation.GET_XATTR,
            Operation.SET_XATTR,
            Operation.LIST_XATTR,
            Operation.REMOVE_XATTR));
  }

  @Override
  public void init(FuseConnInfo connection, FuseConfig config) {
    JfuseGaps.useInodes(config);
  }

  @Override
  public int getattr(String path, Stat stat, @Nullable FileInfo info) {
    return change(
        path,
        backing -> {
          Attributes seen = Attributes.of(backing);
          seen.fill(stat);
          if (Stat.S_ISREG.test(stat.getMode()) || Stat.S_ISLNK.test(stat.getMode())) {
            stat.setSize(sizeOf(backing, seen));
          }
          files.find(seen.inode()).map(open -> open.written.get()).ifPresent(stat.mTime()::set);
        });
  }

  @Override
  public int readdir(String path, DirFiller filler, long offset, FileInfo info, int flags) {
    return guarded(
        path,
        () -> {
          Path named = names.backingOf(path);
          try (PinnedPath pinned = PinnedPath.of(named);
              DirectoryStream<Path> entries = Files.newDirectoryStream(pinned.path())) {
            add(filler, ".", pinned.path().resolve("."));
            add(filler, "..", pinned.path().resolve(".."));
            for (Path entry : entries) {
              try {
                Optional<String> name = names.plainOf(named.resolve(entry.getFileName()));
                if (name.isPresent()) {
                  add(filler, name.get(), entry);
                }
              } catch (Unreadable foreign) {
                failures.accept(
                    named.resolve(entry.getFileName()) + " is not shown: " + foreign.getMessage());
              }
            }
          }
          return 0;
        });
  }

  @Override
  public int readlink(String path, ByteBuffer into, long length) {
    return change(
        path,
        link -> {
          byte[] target = names.targetOf(link).getBytes(UTF_8);
          into.put(target, 0, (int) Math.min(target.length, length - 1)).put((byte) 0);
        });
  }

  @Override
  public int mkdir(String path, int mode) {
    return change(
        path,
        backing -> {
          Files.createDirectory(backing);
          // It keeps a set-group-id bit that it has inherited.
          setMode(backing, mode | ((Integer) Files.getAttribute(backing, "unix:mode") & 02000));
        });
  }

  @Override
  public int unlink(String path) {
    return change(path, Files::delete);
  }

  @Override
  public int rmdir(String path) {
    return change(path, Files::delete);
  }

  @Override
  public int symlink(String target, String path) {
    return change(path, link -> Files.createSymbolicLink(link, names.backingTargetOf(target)));
  }

  @Override
  public int link(String existing, String path) {
    return change(
        path,
        link ->
            within(
                existing,
                source -> {
                  Files.createLink(link, source);
                  return 0;
                }));
  }

  @Override
  public int rename(String from, String to, int flags) {
    return call(
        to,
        target -> {
          if (flags != 0 && (flags != RENAME_NOREPLACE || Files.exists(target, ITSELF))) {
            return flags == RENAME_NOREPLACE ? -Errors.EEXIST : -Errors.EINVAL;
          }
          return within(
              from,
              source -> {
                if (Files.exists(target, ITSELF) && Files.isRegularFile(source, ITSELF)) {
                  makeDurable(source);
                }
                Files.move(source, target, StandardCopyOption.ATOMIC_MOVE);
                return 0;
              });
        });
  }

  @Override
  public int chmod(String path, int mode, @Nullable FileInfo info) {
    return change(path, backing -> setMode(backing, mode));
  }

  @Override
  public int chown(String path, int uid, int gid, @Nullable FileInfo info) {
    return change(
        path,
        backing -> {
          if (uid != -1) {
            Files.setAttribute(backing, "unix:uid", uid, ITSELF);
          }
          if (gid != -1) {
            Files.setAttribute(backing, "unix:gid", gid, ITSELF);
          }
        });
  }

  @Override
  public int utimens(String path, TimeSpec accessed, TimeSpec modified, @Nullable FileInfo info) {
    return change(
        path,
        backing -> {
          // Or the writes that wait would change the time again.
          Optional<OpenFiles.Open> open = files.find(OpenFiles.inodeOf(backing));
          if (open.isPresent()) {
            flush(open.get(), path);
          }
          Files.getFileAttributeView(backing, BasicFileAttributeView.class, ITSELF)
              .setTimes(timeOf(modified), timeOf(accessed), null);
        });
  }

  @Override
  public int create(String path, int mode, FileInfo info) {
    return change(
        path,
        backing -> {
          Files.createFile(
              backing,
              PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
          info.setFh(files.open(backing, true));
          orRelease(info, _ -> setMode(backing, mode), backing);
        });
  }

  @Override
  public int open(String path, FileInfo info) {
    return change(
        path,
        backing -> {
          boolean truncates = (info.getFlags() & O_TRUNC) != 0;
          info.setFh(files.open(backing, truncates || (info.getFlags() & ACCESS_MODE) != 0));
          if (truncates) {
            orRelease(info, _ -> resize(info.getFh(), 0, backing), backing);
          }
        });
  }

  @Override
  public int truncate(String path, long size, @Nullable FileInfo info) {
    return change(
        path,
        backing -> {
          long handle = files.open(backing, true);
          try {
            resize(handle, size, backing);
          } finally {
            files.release(handle);
          }
        });
  }

  @Override
  public int read(String path, ByteBuffer into, long count, long position, FileInfo info) {
    return guarded(
        path,
        () -> {
          files.get(info.getFh()).file.read(position, into);
          return into.position();
        });
  }

  @Override
  public int write(String path, ByteBuffer from, long count, long position, FileInfo info) {
    return guarded(
        path,
        () -> {
          files.write(info.getFh(), position, (info.getFlags() & O_APPEND) != 0, from);
          return (int) count;
        });
  }

  @Override
  public int flush(String path, FileInfo info) {
    return guarded(
        path,
        () -> {
          flush(files.get(info.getFh()), path);
          return 0;
        });
  }

  @Override
  public int fsync(String path, int onlyData, FileInfo info) {
    return guarded(
        path,
        () -> {
          OpenFiles.Open open = files.get(info.getFh());
          flush(open, path);
          if (onlyData == 0) {
            open.backing.syncAll();
          } else {
            open.backing.sync();
          }
          return 0;
        });
  }

  @Override
  public int release(String path, FileInfo info) {
    int result =
        guarded(
            path,
            () -> {
              files.release(info.getFh());
              return 0;
            });
    if (result != 0) {
      failures.accept(path + ": its last writes could not be stored");
    }
    return result;
  }

  @Override
  public int fsyncdir(String path, int onlyData, FileInfo info) {
    return change(
        path,
        folder -> {
          try (FileChannel entries = FileChannel.open(folder)) {
            entries.force(true);
          }
        });
  }

  @Override
  public int statfs(String path, Statvfs into) {
    return change(
        "/",
        _ -> {
          FileStore store = Files.getFileStore(names.backingOf("/"));
          into.setBsize(Layout.BLOCK);
          into.setFrsize(Layout.BLOCK);
          into.setBlocks(store.getTotalSpace() / Layout.BLOCK);
          into.setBfree(store.getUnallocatedSpace() / Layout.BLOCK);
          into.setBavail(store.getUsableSpace() / Layout.BLOCK);
          into.setNameMax(names.maxNameBytes());
        });
  }

  private void flush(OpenFiles.Open open, String path) throws IOException {
    Instant written = open.written.getAndSet(null);
    open.file.commit();
    if (written != null) {
      try {
        within(
            path,
            backing -> {
              Files.getFileAttributeView(backing, BasicFileAttributeView.class, ITSELF)
                  .setTimes(FileTime.from(written), null, null);
              return 0;
            });
      } catch (FileSystemException notItsOwner) {
        // The commit's time stands. If the file has gone, nothing that was written is kept.
        if (notItsOwner instanceof NoSuchFileException) {
          throw notItsOwner;
        }
      }
    }
  }

  /** Programs replace a file without a sync, and count on keeping one of the two. */
  private void makeDurable(Path backing) throws IOException {
    Optional<OpenFiles.Open> open = files.find(OpenFiles.inodeOf(backing));
    if (open.isPresent()) {
      open.get().file.commit();
    }
    try (var file = new BackingFile(backing, false)) {
      file.sync();
    }
  }

  private void resize(long handle, long size, Path backing) throws IOException {
    files.get(handle).written.set(null);
    EncryptedFile file = files.get(handle).file;
    if (file.size() == size) {
      Files.setLastModifiedTime(backing, FileTime.from(Instant.now()));
    }
    file.truncate(size);
  }

  /** The kernel never releases a handle whose opening has failed. */
  private void orRelease(FileInfo info, Change rest, Path backing) throws IOException {
    try {
      rest.on(backing);
    } catch (IOException | RuntimeException e) {
      files.release(info.getFh());
      throw e;
    }
  }

  /**
   * One that does not open shows its stored size, so that it can still be listed, moved and
   * removed.
   */
  private long sizeOf(Path backing, Attributes seen) throws IOException {
    Optional<OpenFiles.Open> open = files.find(seen.inode());
    if (open.isPresent()) {
      return open.get().file.size();
    }
    try {
      if (seen.isLink()) {
        return names.targetOf(backing).getBytes(UTF_8).length;
      }
      try (var file = new BackingFile(backing, false)) {
        return EncryptedFile.sizeOf(file, keys);
      }
    } catch (Unreadable | FileSystemException e) {
      return seen.size();
    }
  }

  private static void add(DirFiller filler, String name, Path entry) throws IOException {
    try {
      filler.fill(name, Attributes.of(entry)::fill);
    } catch (NoSuchFileException goneMeanwhile) {
      // Then it is not listed.
    }
  }

  private static void setMode(Path backing, int mode) throws IOException {
    try (PinnedPath entry = PinnedPath.of(backing)) {
      entry.setMode(mode);
    }
  }

  private static @Nullable FileTime timeOf(TimeSpec time) {
    return time.getOptional().map(FileTime::from).orElse(null);
  }

  private int change(String path, Change change) {
    return call(
        path,
        backing -> {
          change.on(backing);
          return 0;
        });
  }

  private int call(String path, Call call) {
    return guarded(path, () -> within(path, call));
  }

  /** Or the storage could turn a folder into a link, and have the call act outside. */
  private int within(String path, Call call) throws IOException {
    Path backing = names.backingOf(path);
    try (PinnedPath folder = PinnedPath.of(requireNonNull(backing.getParent()))) {
      return call.on(folder.path().resolve(backing.getFileName()));
    }
  }

  /**
   * An exception that reached libfuse would end the process, in the middle of other programs'
   * writes.
   */
  private int guarded(String path, Callable<Integer> call) {
    try {
      return call.call();
    } catch (Exception | OutOfMemoryError e) {
      int error = Errors.of(e);
      if (error == Errors.EIO) {
        failures.accept(path + ": " + (e instanceof IOException ? e.getMessage() : e));
      }
      return -error;
    }
  }
}
