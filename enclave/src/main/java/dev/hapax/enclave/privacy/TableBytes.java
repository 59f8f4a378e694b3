package dev.hapax.enclave.privacy;

import com.google.protobuf.ByteString;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Lays tables out one after another in plain bytes, so that saving them is a copy. */
public final class TableBytes {
  private TableBytes() {}

  public static ByteBuffer allocate(long bytes) {
    return ByteBuffer.allocate(Math.toIntExact(bytes));
  }

  /** Takes the next bytes. Numbers in them are little-endian, as the processor has them. */
  static ByteBuffer take(ByteBuffer memory, long bytes) {
    ByteBuffer taken = memory.slice(memory.position(), Math.toIntExact(bytes));
    memory.position(memory.position() + taken.capacity());
    return taken.order(ByteOrder.LITTLE_ENDIAN);
  }

  static void clear(ByteBuffer memory) {
    MemorySegment.ofBuffer(memory).fill((byte) 0);
  }

  static int intAt(ByteString fingerprint, int at) {
    int value = 0;
    for (int i = 0; i < Integer.BYTES; i++) {
      value = value << Byte.SIZE | Byte.toUnsignedInt(fingerprint.byteAt(at + i));
    }
    return value;
  }

  static long longAt(ByteString fingerprint, int at) {
    return (long) intAt(fingerprint, at) << Integer.SIZE
        | Integer.toUnsignedLong(intAt(fingerprint, at + Integer.BYTES));
  }
}
