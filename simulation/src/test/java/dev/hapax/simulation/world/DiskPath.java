package dev.hapax.simulation.world;

import java.net.URI;
import java.nio.file.FileSystem;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A path on a {@link PowerCutDisk}. The working folder is the root, and dots mean nothing. */
record DiskPath(DiskBoot boot, boolean absolute, List<String> names) implements Path {
  static List<String> namesOf(Path path) {
    return ((DiskPath) path).names;
  }

  @Override
  public FileSystem getFileSystem() {
    return boot;
  }

  @Override
  public boolean isAbsolute() {
    return absolute;
  }

  @Override
  public @Nullable Path getRoot() {
    return absolute ? new DiskPath(boot, true, List.of()) : null;
  }

  @Override
  public @Nullable Path getFileName() {
    return names.isEmpty() ? null : getName(names.size() - 1);
  }

  @Override
  public @Nullable DiskPath getParent() {
    return names.size() > (absolute ? 0 : 1)
        ? new DiskPath(boot, absolute, names.subList(0, names.size() - 1))
        : null;
  }

  @Override
  public int getNameCount() {
    return names.size();
  }

  @Override
  public Path getName(int index) {
    return subpath(index, index + 1);
  }

  @Override
  public Path subpath(int from, int to) {
    return new DiskPath(boot, false, names.subList(from, to));
  }

  @Override
  public boolean startsWith(Path other) {
    return other instanceof DiskPath start
        && start.absolute == absolute
        && start.names.size() <= names.size()
        && names.subList(0, start.names.size()).equals(start.names);
  }

  @Override
  public boolean endsWith(Path other) {
    int skipped = names.size() - other.getNameCount();
    return other.isAbsolute()
        ? equals(other)
        : skipped >= 0 && subpath(skipped, names.size()).equals(other);
  }

  @Override
  public Path normalize() {
    return this;
  }

  @Override
  public Path resolve(Path other) {
    return other.isAbsolute()
        ? other
        : new DiskPath(
            boot, absolute, Stream.concat(names.stream(), namesOf(other).stream()).toList());
  }

  @Override
  public Path relativize(Path other) {
    if (!other.startsWith(this)) {
      throw new UnsupportedOperationException(other + " is not under " + this);
    }
    return other.subpath(names.size(), other.getNameCount());
  }

  @Override
  public Path toAbsolutePath() {
    return new DiskPath(boot, true, names);
  }

  @Override
  public int compareTo(Path other) {
    return toString().compareTo(other.toString());
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof DiskPath path
        && path.boot.equals(boot)
        && path.absolute == absolute
        && path.names.equals(names);
  }

  /** Leaves out the boot, whose identity hash would order sets differently in a replay. */
  @Override
  public int hashCode() {
    return names.hashCode();
  }

  @Override
  public String toString() {
    return (absolute ? "/" : "") + String.join("/", names);
  }

  @Override
  public URI toUri() {
    throw new UnsupportedOperationException();
  }

  @Override
  public Path toRealPath(LinkOption... options) {
    throw new UnsupportedOperationException();
  }

  @Override
  public WatchKey register(
      WatchService watcher, WatchEvent.Kind<?>[] events, WatchEvent.Modifier... modifiers) {
    throw new UnsupportedOperationException();
  }
}
