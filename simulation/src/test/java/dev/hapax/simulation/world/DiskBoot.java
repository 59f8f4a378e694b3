package dev.hapax.simulation.world;

import java.io.IOException;
import java.nio.file.FileStore;
import java.nio.file.FileSystem;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.nio.file.WatchService;
import java.nio.file.attribute.UserPrincipalLookupService;
import java.nio.file.spi.FileSystemProvider;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/** A {@link PowerCutDisk} as a file system, from one power cut to the next. */
final class DiskBoot extends FileSystem {
  private final DiskProvider provider;
  private final PowerCutDisk.Listener listener;
  private boolean powered = true;

  DiskBoot(DiskTree tree, PowerCutDisk.Listener listener) {
    this.listener = listener;
    provider = new DiskProvider(this, tree);
  }

  void requirePower() throws IOException {
    if (!powered) {
      throw new IOException("the power was cut");
    }
  }

  /** Others may run during this, so nothing that was looked up before it still holds. */
  void announce(PowerCutDisk.Operation operation, Path path) throws IOException {
    requirePower();
    listener.before(operation, path.toAbsolutePath().toString());
    requirePower();
  }

  @Override
  public FileSystemProvider provider() {
    return provider;
  }

  @Override
  public void close() {
    powered = false;
  }

  @Override
  public boolean isOpen() {
    return powered;
  }

  @Override
  public boolean isReadOnly() {
    return false;
  }

  @Override
  public String getSeparator() {
    return "/";
  }

  @Override
  public Iterable<Path> getRootDirectories() {
    return List.of(getPath("/"));
  }

  @Override
  public Iterable<FileStore> getFileStores() {
    return List.of();
  }

  @Override
  public Set<String> supportedFileAttributeViews() {
    return Set.of("basic");
  }

  @Override
  public DiskPath getPath(String first, String... more) {
    String path = first + "/" + String.join("/", more);
    List<String> names = Arrays.stream(path.split("/")).filter(name -> !name.isEmpty()).toList();
    return new DiskPath(this, first.startsWith("/"), names);
  }

  @Override
  public PathMatcher getPathMatcher(String pattern) {
    throw new UnsupportedOperationException();
  }

  @Override
  public UserPrincipalLookupService getUserPrincipalLookupService() {
    throw new UnsupportedOperationException();
  }

  @Override
  public WatchService newWatchService() {
    throw new UnsupportedOperationException();
  }
}
