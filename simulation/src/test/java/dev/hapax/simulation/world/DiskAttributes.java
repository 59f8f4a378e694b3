package dev.hapax.simulation.world;

import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import org.jspecify.annotations.Nullable;

/** The disk keeps no times and no links. */
record DiskAttributes(boolean isDirectory, long size) implements BasicFileAttributes {
  static DiskAttributes of(DiskNode node) {
    return node instanceof DiskFile file
        ? new DiskAttributes(false, file.size())
        : new DiskAttributes(true, 0);
  }

  @Override
  public boolean isRegularFile() {
    return !isDirectory;
  }

  @Override
  public boolean isSymbolicLink() {
    return false;
  }

  @Override
  public boolean isOther() {
    return false;
  }

  @Override
  public @Nullable Object fileKey() {
    return null;
  }

  @Override
  public FileTime lastModifiedTime() {
    return FileTime.fromMillis(0);
  }

  @Override
  public FileTime lastAccessTime() {
    return lastModifiedTime();
  }

  @Override
  public FileTime creationTime() {
    return lastModifiedTime();
  }
}
