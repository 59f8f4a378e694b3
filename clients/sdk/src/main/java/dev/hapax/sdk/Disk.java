package dev.hapax.sdk;

import java.nio.ByteBuffer;
import java.util.List;

/**
 * An open volume. Safe to share between threads. A write is durable once a later {@link #flush} has
 * returned; until then a crash leaves each block of 4 KiB old or new. Every failure is a {@link
 * HapaxException}.
 */
public interface Disk extends AutoCloseable {
  /** Bytes in a row that are all written, or all zeros that take no space. */
  record Stretch(long length, boolean zeros) {}

  long size();

  boolean isReadOnly();

  /** Fills what remains of the buffer. */
  void read(long position, ByteBuffer into);

  void write(long position, ByteBuffer from);

  /** Writes zeros. Whole blocks give their space back. */
  void zero(long position, long length);

  /** Makes durable the writes that have returned, from any thread. */
  void flush();

  /**
   * Maps the bytes from the position on. It covers at least one, and may stop before the length.
   */
  List<Stretch> map(long position, long length);

  /** Flushes the disk, and then closes it. */
  @Override
  void close();
}
