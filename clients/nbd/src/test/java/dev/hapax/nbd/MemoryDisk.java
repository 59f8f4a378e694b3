package dev.hapax.nbd;

import dev.hapax.sdk.Disk;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/** A disk in an array. It counts its flushes, and fails them when told to. */
final class MemoryDisk implements Disk {
  private final byte[] bytes;
  volatile boolean readOnly;
  volatile RuntimeException flushFailure;
  private int flushes;

  MemoryDisk(int size) {
    bytes = new byte[size];
  }

  synchronized int flushes() {
    return flushes;
  }

  @Override
  public long size() {
    return bytes.length;
  }

  @Override
  public boolean isReadOnly() {
    return readOnly;
  }

  @Override
  public synchronized void read(long position, ByteBuffer into) {
    into.put(bytes, (int) position, into.remaining());
  }

  @Override
  public synchronized void write(long position, ByteBuffer from) {
    from.get(bytes, (int) position, from.remaining());
  }

  @Override
  public synchronized void zero(long position, long length) {
    Arrays.fill(bytes, (int) position, (int) (position + length), (byte) 0);
  }

  @Override
  public synchronized void flush() {
    if (flushFailure != null) {
      throw flushFailure;
    }
    flushes++;
  }

  @Override
  public List<Stretch> map(long position, long length) {
    return List.of(new Stretch(length, false));
  }

  @Override
  public void close() {}
}
