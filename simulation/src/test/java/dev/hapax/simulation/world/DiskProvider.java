package dev.hapax.simulation.world;

import java.io.IOException;
import java.net.URI;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.AccessMode;
import java.nio.file.CopyOption;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileStore;
import java.nio.file.FileSystem;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.FileAttributeView;
import java.nio.file.spi.FileSystemProvider;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The operations of {@link java.nio.file.Files} on one boot of a disk. Permissions are not kept.
 */
final class DiskProvider extends FileSystemProvider {
  private final DiskBoot boot;
  private final DiskTree tree;

  DiskProvider(DiskBoot boot, DiskTree tree) {
    this.boot = boot;
    this.tree = tree;
  }

  @Override
  public FileChannel newFileChannel(
      Path path, Set<? extends OpenOption> options, FileAttribute<?>... attributes)
      throws IOException {
    if (options.contains(StandardOpenOption.APPEND)
        || options.contains(StandardOpenOption.SYNC)
        || options.contains(StandardOpenOption.DSYNC)
        || options.contains(StandardOpenOption.DELETE_ON_CLOSE)) {
      throw new UnsupportedOperationException(options.toString());
    }
    boolean writable = options.contains(StandardOpenOption.WRITE);
    boolean mustBeNew = options.contains(StandardOpenOption.CREATE_NEW);
    if (writable && (mustBeNew || options.contains(StandardOpenOption.CREATE))) {
      boot.announce(PowerCutDisk.Operation.CREATE, path);
      if (mustBeNew || find(path) == null) {
        create(path, new DiskFile());
      }
    }
    var channel = new DiskChannel(boot, tree, path, existing(path), writable);
    return writable && options.contains(StandardOpenOption.TRUNCATE_EXISTING)
        ? channel.truncate(0)
        : channel;
  }

  @Override
  public SeekableByteChannel newByteChannel(
      Path path, Set<? extends OpenOption> options, FileAttribute<?>... attributes)
      throws IOException {
    return newFileChannel(path, options, attributes);
  }

  @Override
  public DirectoryStream<Path> newDirectoryStream(
      Path path, DirectoryStream.Filter<? super Path> filter) throws IOException {
    List<Path> entries = new ArrayList<>();
    for (String name : folder(path).visible.keySet()) {
      Path entry = path.resolve(name);
      if (filter.accept(entry)) {
        entries.add(entry);
      }
    }
    // Real folders are not sorted, so nothing may come to rely on it.
    entries.sort(Comparator.comparingInt(entry -> Integer.reverse(entry.hashCode())));
    return new DirectoryStream<>() {
      @Override
      public Iterator<Path> iterator() {
        return entries.iterator();
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public void createDirectory(Path path, FileAttribute<?>... attributes) throws IOException {
    boot.announce(PowerCutDisk.Operation.MKDIR, path);
    create(path, new DiskFolder());
  }

  @Override
  public void delete(Path path) throws IOException {
    boot.announce(PowerCutDisk.Operation.DELETE, path);
    if (existing(path) instanceof DiskFolder folder && !folder.visible.isEmpty()) {
      throw new DirectoryNotEmptyException(path.toString());
    }
    tree.change(edit(path, null));
  }

  @Override
  public void move(Path source, Path target, CopyOption... options) throws IOException {
    boot.announce(PowerCutDisk.Operation.RENAME, target);
    if (!(existing(source) instanceof DiskFile file)) {
      throw new UnsupportedOperationException("folders cannot be moved");
    }
    boolean replaces =
        List.of(options).contains(StandardCopyOption.ATOMIC_MOVE)
            || List.of(options).contains(StandardCopyOption.REPLACE_EXISTING);
    DiskNode old = find(target);
    if (old instanceof DiskFolder || (old != null && !replaces)) {
      throw new FileAlreadyExistsException(target.toString());
    }
    tree.change(edit(source, null), edit(target, file));
  }

  @Override
  public void checkAccess(Path path, AccessMode... modes) throws IOException {
    var _ = existing(path);
  }

  @Override
  public <A extends BasicFileAttributes> A readAttributes(
      Path path, Class<A> type, LinkOption... options) throws IOException {
    // The root is a folder even without power: callers climb until they find one.
    return type.cast(
        path.getNameCount() == 0 ? new DiskAttributes(true, 0) : DiskAttributes.of(existing(path)));
  }

  private void create(Path path, DiskNode node) throws IOException {
    if (find(path) != null) {
      throw new FileAlreadyExistsException(path.toString());
    }
    tree.change(edit(path, node));
  }

  private DiskTree.Edit edit(Path path, @Nullable DiskNode node) throws IOException {
    return new DiskTree.Edit(
        folder(path.toAbsolutePath().getParent()), DiskPath.namesOf(path).getLast(), node);
  }

  private DiskFolder folder(Path path) throws IOException {
    if (existing(path) instanceof DiskFolder folder) {
      return folder;
    }
    throw new NotDirectoryException(path.toString());
  }

  private DiskNode existing(Path path) throws IOException {
    DiskNode node = find(path);
    if (node == null) {
      throw new NoSuchFileException(path.toString());
    }
    return node;
  }

  private @Nullable DiskNode find(Path path) throws IOException {
    boot.requirePower();
    return tree.find(DiskPath.namesOf(path));
  }

  @Override
  public String getScheme() {
    return "powercut";
  }

  @Override
  public boolean isSameFile(Path one, Path other) {
    return one.toAbsolutePath().equals(other.toAbsolutePath());
  }

  @Override
  public boolean isHidden(Path path) {
    return false;
  }

  @Override
  public <V extends FileAttributeView> @Nullable V getFileAttributeView(
      Path path, Class<V> type, LinkOption... options) {
    return null;
  }

  @Override
  public FileSystem newFileSystem(URI uri, Map<String, ?> settings) {
    throw new UnsupportedOperationException();
  }

  @Override
  public FileSystem getFileSystem(URI uri) {
    throw new UnsupportedOperationException();
  }

  @Override
  public Path getPath(URI uri) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void copy(Path source, Path target, CopyOption... options) {
    throw new UnsupportedOperationException();
  }

  @Override
  public FileStore getFileStore(Path path) {
    throw new UnsupportedOperationException();
  }

  @Override
  public Map<String, Object> readAttributes(Path path, String names, LinkOption... options) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void setAttribute(Path path, String name, Object value, LinkOption... options) {
    throw new UnsupportedOperationException();
  }
}
