package dev.hapax.mount.format;

import dev.hapax.posix.PinnedPath;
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

  /** Kept until the end, since a read may still be using it. */
  private @Nullable FileChannel readOnly;

  private boolean isWritable;

  /** Linux drops what it could not write, so a second sync would succeed without it. */
  private volatile @Nullable IOException failedSync;

  public BackingFile(Path path, boolean writable) throws IOException {
    this(open(path, writable), writable);
  }

  public BackingFile(PinnedPath path, boolean writable) throws IOException {
    this(open(path, writable), writable);
  }

  private BackingFile(FileChannel channel, boolean writable) {
    this.channel = channel;
    isWritable = writable;
  }

  /** The path must be this file's. */
  public synchronized void makeWritable(PinnedPath path) throws IOException {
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
      // Each turn reads on.
    }
  }

  @Override
  public void write(long position, ByteBuffer from) throws IOException {
    requireSound();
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

  /** With its mode and times too. */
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
    requireSound();
    try {
      channel.force(all);
    } catch (IOException e) {
      failedSync = e;
      throw e;
    }
  }

  private void requireSound() throws IOException {
    IOException failure = failedSync;
    if (failure != null) {
      throw new IOException(failure.getMessage() + ", at an earlier sync of this file", failure);
    }
  }

  private static FileChannel open(Path path, boolean writable) throws IOException {
    try {
      return FileChannel.open(path, optionsFor(writable, LinkOption.NOFOLLOW_LINKS));
    } catch (AccessDeniedException denied) {
      try (PinnedPath file = PinnedPath.of(path)) {
        return open(file, writable);
      }
    }
  }

  /** Writing needs reading, and so does the size of a file that its owner may not read. */
  private static FileChannel open(PinnedPath file, boolean writable) throws IOException {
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
