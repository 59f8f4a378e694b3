package dev.hapax.mount.format;

import dev.hapax.posix.PathHandle;
import dev.hapax.posix.SparseFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.LinkOption;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A backing file on disk. It is never opened through a symbolic link. */
public final class BackingFile implements Backing {
  private volatile FileChannel channel;

  /** The replaced channel stays open until the file closes, since a read may still be using it. */
  private @Nullable FileChannel readOnly;

  private boolean isWritable;

  /**
   * A failed sync is remembered: Linux drops the unwritten pages, so a second sync would succeed.
   */
  private volatile @Nullable IOException failedSync;

  public BackingFile(Path path, boolean writable) throws IOException {
    this(open(path, writable), writable);
  }

  public BackingFile(PathHandle path, boolean writable) throws IOException {
    this(open(path, writable), writable);
  }

  private BackingFile(FileChannel channel, boolean writable) {
    this.channel = channel;
    isWritable = writable;
  }

  /** The path must be this file's. */
  public synchronized void makeWritable(PathHandle path) throws IOException {
    if (!isWritable) {
      FileChannel writable = open(path, true);
      readOnly = channel;
      channel = writable;
      isWritable = true;
    }
  }

  @Override
  public void read(long position, ByteBuffer into) throws IOException {
    int start = into.position();
    while (into.hasRemaining() && channel.read(into, position + into.position() - start) >= 0) {
      // The condition does the reading.
    }
  }

  @Override
  public void write(long position, ByteBuffer from) throws IOException {
    requireNoFailedSync();
    for (long at = position; from.hasRemaining(); ) {
      at += channel.write(from, at);
    }
  }

  @Override
  public long size() throws IOException {
    return channel.size();
  }

  @Override
  public void truncate(long size) throws IOException {
    channel.truncate(size);
  }

  /** Adds a hole at the end. */
  public void extend(long size) throws IOException {
    SparseFiles.extend(channel, size);
  }

  @Override
  public void sync() throws IOException {
    force(false);
  }

  /** Syncs the file's mode and times as well as its data. */
  public void syncAll() throws IOException {
    force(true);
  }

  @Override
  public synchronized void close() throws IOException {
    try (FileChannel _ = readOnly) {
      channel.close();
    }
  }

  private synchronized void force(boolean all) throws IOException {
    requireNoFailedSync();
    try {
      channel.force(all);
    } catch (IOException e) {
      failedSync = e;
      throw e;
    }
  }

  private void requireNoFailedSync() throws IOException {
    IOException failure = failedSync;
    if (failure != null) {
      throw new IOException(failure.getMessage() + ", at an earlier sync of this file", failure);
    }
  }

  private static FileChannel open(Path path, boolean writable) throws IOException {
    try {
      return FileChannel.open(path, optionsFor(writable, LinkOption.NOFOLLOW_LINKS));
    } catch (AccessDeniedException denied) {
      try (PathHandle file = PathHandle.of(path)) {
        return open(file, writable);
      }
    }
  }

  /**
   * Grants the owner access for a moment if need be: writes and sizes both need to read the file.
   */
  private static FileChannel open(PathHandle file, boolean writable) throws IOException {
    try {
      return FileChannel.open(file.path(), optionsFor(writable));
    } catch (AccessDeniedException denied) {
      synchronized (BackingFile.class) {
        int mode = file.status().mode();
        file.setMode(mode | 0600);
        try {
          return FileChannel.open(file.path(), optionsFor(writable));
        } finally {
          file.setMode(mode);
        }
      }
    }
  }

  private static Set<OpenOption> optionsFor(boolean writable, OpenOption... others) {
    Set<OpenOption> options = new HashSet<>(Set.of(others));
    options.add(StandardOpenOption.READ);
    if (writable) {
      options.add(StandardOpenOption.WRITE);
    }
    return options;
  }
}
