package dev.hapax.mount.format;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * The bytes of one backing file. A write of an aligned block is taken to happen whole or not at
 * all.
 */
public interface Backing extends Closeable {
  /** Fills the buffer, or reads to the file's end. */
  void read(long position, ByteBuffer into) throws IOException;

  void write(long position, ByteBuffer from) throws IOException;

  long size() throws IOException;

  void truncate(long size) throws IOException;

  /** Makes all earlier writes durable. */
  void sync() throws IOException;
}
