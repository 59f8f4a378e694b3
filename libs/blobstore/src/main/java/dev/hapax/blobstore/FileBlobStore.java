package dev.hapax.blobstore;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.stream.Stream;

/** Blobs as files under one folder, which one process owns. */
public final class FileBlobStore implements BlobStore {

  /** This reaches keys and checkpoints. A container counts only once its write has returned. */
  private static final int SYNCED_DEPTH = 2;

  private final Path root;

  /** The folder of unfinished writes. No blob can have its name. */
  private final Path drafts;

  private final ReentrantLock replacing = new ReentrantLock();
  private final Set<Path> durableFolders = ConcurrentHashMap.newKeySet();

  /**
   * Writers share this lock. Removing an empty folder excludes them, since one may be about to use
   * it.
   */
  private final ReadWriteLock folders = new ReentrantReadWriteLock();

  /** Removes what a crash left half-written. */
  public FileBlobStore(Path root) throws IOException {
    this.root = root;
    drafts = root.resolve(".drafts");
    DurableFiles.createFolder(drafts);
    try (Stream<Path> leftovers = Files.list(drafts)) {
      for (Path leftover : leftovers.toList()) {
        Files.delete(leftover);
      }
    }
    DurableFiles.syncAncestors(root);
    syncFolders(root, SYNCED_DEPTH);
  }

  @Override
  public void put(String name, List<ByteString> parts) {
    Path target = pathOf(name);
    folders.readLock().lock();
    try {
      prepare(requireNonNull(target.getParent()));
      DurableFiles.write(drafts.resolve(Bytes.hex(Bytes.randomId())), target, parts);
    } catch (IOException e) {
      throw failure("write", name, e);
    } finally {
      folders.readLock().unlock();
    }
  }

  @Override
  public void replace(String name, Optional<ByteString> old, ByteString content) {
    replacing.lock();
    try {
      BlobStore.super.replace(name, old, content);
    } finally {
      replacing.unlock();
    }
  }

  @Override
  public ByteString read(String name, long offset, int length) {
    try (FileChannel file = FileChannel.open(pathOf(name))) {
      ByteBuffer bytes = ByteBuffer.allocate(length);
      while (bytes.hasRemaining()) {
        if (file.read(bytes, offset + bytes.position()) < 0) {
          throw Refusal.damaged("the blob " + name + " is cut short");
        }
      }
      return Bytes.wrap(bytes.array());
    } catch (IOException e) {
      throw failure("read", name, e);
    }
  }

  @Override
  public ByteString read(String name) {
    try {
      long size = Files.size(pathOf(name));
      if (size > MAX_WHOLE_READ_BYTES) {
        throw Refusal.damaged("the blob " + name + " is far larger than it should be");
      }
      return read(name, 0, (int) size);
    } catch (IOException e) {
      throw failure("read", name, e);
    }
  }

  @Override
  public boolean exists(String name) {
    // Files.exists would call a blob missing whenever the disk fails to answer.
    try {
      return Files.readAttributes(pathOf(name), BasicFileAttributes.class).isRegularFile();
    } catch (NoSuchFileException e) {
      return false;
    } catch (IOException e) {
      throw failure("find", name, e);
    }
  }

  @Override
  public boolean isEmpty() {
    // The folder, or a part of it, may be a link to another disk.
    try (Stream<Path> files = Files.walk(root, FileVisitOption.FOLLOW_LINKS)) {
      return files.noneMatch(file -> Files.isRegularFile(file) && !file.startsWith(drafts));
    } catch (IOException e) {
      throw failure("list", "its folder", e);
    } catch (UncheckedIOException e) {
      throw failure("list", "its folder", requireNonNull(e.getCause()));
    }
  }

  @Override
  public List<Listed> list(String folder, String after, int limit) {
    try {
      return new FolderListing(after, limit, BlobNames::isValid).of(pathOf(folder), folder);
    } catch (IOException e) {
      throw failure("list", folder, e);
    }
  }

  @Override
  public void delete(String name) {
    Path file = pathOf(name);
    Path folder = requireNonNull(file.getParent());
    try {
      Files.deleteIfExists(file);
      DurableFiles.sync(folder);
      removeIfEmpty(folder);
    } catch (NoSuchFileException gone) {
      // Its folder is gone too.
    } catch (IOException e) {
      throw failure("delete", name, e);
    }
  }

  /** Empty folders are removed because a thousand of them take megabytes. */
  private void removeIfEmpty(Path folder) throws IOException {
    if (folder.equals(root) || Files.isSymbolicLink(folder) || hasEntries(folder)) {
      return;
    }
    folders.writeLock().lock();
    try {
      durableFolders.remove(folder);
      Files.delete(folder);
    } catch (FileSystemException inUse) {
      // A writer got there first, or the folder is a mount point.
    } finally {
      folders.writeLock().unlock();
    }
  }

  private static boolean hasEntries(Path folder) throws IOException {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.findAny().isPresent();
    }
  }

  /** A killed process may have left a name that can be read but would not survive a power cut. */
  private static void syncFolders(Path folder, int depth) throws IOException {
    DurableFiles.sync(folder);
    if (depth > 0) {
      try (Stream<Path> entries = Files.list(folder)) {
        for (Path inner :
            entries
                .filter(it ->
                    BlobNames.isValid(String.valueOf(it.getFileName())) && Files.isDirectory(it))
                .sorted()
                .toList()) {
          syncFolders(inner, depth - 1);
        }
      }
    }
  }

  private void prepare(Path folder) throws IOException {
    if (!folder.equals(root) && !durableFolders.contains(folder)) {
      prepare(requireNonNull(folder.getParent()));
      DurableFiles.createFolder(folder);
      durableFolders.add(folder);
    }
  }

  private Path pathOf(String name) {
    return root.resolve(BlobNames.checked(name));
  }

  private static Refusal failure(String action, String name, IOException cause) {
    if (cause instanceof NoSuchFileException && action.equals("read")) {
      return new Refusal(Reason.NOT_FOUND, "the blob " + name + " is missing");
    }
    // A file system's message may hold a path, which is the operator's business: it goes in the
    // cause.
    String why =
        cause instanceof FileSystemException problem
            ? Objects.requireNonNullElse(problem.getReason(), cause.getClass().getSimpleName())
            : cause.getMessage();
    // Java has no exception for a full disk.
    boolean full = why != null && (why.contains("No space left") || why.contains("quota exceeded"));
    return new Refusal(
        full ? Reason.INSUFFICIENT_STORAGE : Reason.UNAVAILABLE,
        "the blob store could not %s %s: %s".formatted(action, name, why),
        cause);
  }
}
