package dev.hapax.simulation.world;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Path;

/** An open file or folder. As in POSIX, it outlives its name. */
final class DiskChannel extends FileChannel {
  private final DiskBoot boot;
  private final DiskTree tree;
  private final Path path;
  private final DiskNode node;
  private final boolean writable;
  private long position;

  DiskChannel(DiskBoot boot, DiskTree tree, Path path, DiskNode node, boolean writable) {
    this.boot = boot;
    this.tree = tree;
    this.path = path;
    this.node = node;
    this.writable = writable;
  }

  @Override
  public int read(ByteBuffer target, long from) throws IOException {
    return file().read(target, from);
  }

  @Override
  public int read(ByteBuffer target) throws IOException {
    int count = read(target, position);
    position += Math.max(count, 0);
    return count;
  }

  @Override
  public int write(ByteBuffer source, long at) throws IOException {
    DiskFile file = fileToChange();
    byte[] bytes = new byte[source.remaining()];
    source.get(bytes);
    file.write(Math.toIntExact(at), bytes);
    return bytes.length;
  }

  @Override
  public int write(ByteBuffer source) throws IOException {
    int count = write(source, position);
    position += count;
    return count;
  }

  @Override
  public FileChannel truncate(long size) throws IOException {
    fileToChange().truncate(Math.toIntExact(size));
    return position(Math.min(position, size));
  }

  @Override
  public void force(boolean metadata) throws IOException {
    requireOpen();
    boot.announce(PowerCutDisk.Operation.SYNC, path);
    switch (node) {
      case DiskFile file -> file.sync();
      case DiskFolder folder -> tree.sync(folder);
    }
  }

  @Override
  public long size() throws IOException {
    return file().size();
  }

  @Override
  public long position() {
    return position;
  }

  @Override
  public FileChannel position(long newPosition) {
    position = newPosition;
    return this;
  }

  private DiskFile fileToChange() throws IOException {
    if (!writable) {
      throw new NonWritableChannelException();
    }
    boot.announce(PowerCutDisk.Operation.WRITE, path);
    return file();
  }

  private DiskFile file() throws IOException {
    requireOpen();
    if (node instanceof DiskFile file) {
      return file;
    }
    throw new IOException("Is a directory");
  }

  private void requireOpen() throws IOException {
    boot.requirePower();
    if (!isOpen()) {
      throw new ClosedChannelException();
    }
  }

  @Override
  protected void implCloseChannel() {}

  @Override
  public long read(ByteBuffer[] targets, int offset, int length) {
    throw new UnsupportedOperationException();
  }

  @Override
  public long write(ByteBuffer[] sources, int offset, int length) {
    throw new UnsupportedOperationException();
  }

  @Override
  public long transferTo(long from, long count, WritableByteChannel target) {
    throw new UnsupportedOperationException();
  }

  @Override
  public long transferFrom(ReadableByteChannel source, long at, long count) {
    throw new UnsupportedOperationException();
  }

  @Override
  public MappedByteBuffer map(MapMode mode, long from, long size) {
    throw new UnsupportedOperationException();
  }

  @Override
  public FileLock lock(long from, long size, boolean shared) {
    throw new UnsupportedOperationException();
  }

  @Override
  public FileLock tryLock(long from, long size, boolean shared) {
    throw new UnsupportedOperationException();
  }
}
