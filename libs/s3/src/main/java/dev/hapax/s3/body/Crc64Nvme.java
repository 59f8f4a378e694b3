package dev.hapax.s3.body;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.zip.Checksum;

/** CRC-64/NVME, which the JDK lacks, eight bytes at a step. */
final class Crc64Nvme implements Checksum {
  /** Bit-reversed. */
  static final long POLYNOMIAL = 0x9a6c9329ac4bc9b5L;

  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  /** Entry 256 n + b is what the byte b becomes with n zero bytes after it. */
  private static final long[] TABLE = table();

  private long state = -1;

  @Override
  public void update(int next) {
    state = TABLE[(int) (state ^ next) & 0xff] ^ (state >>> 8);
  }

  @Override
  public void update(byte[] bytes, int offset, int length) {
    int at = offset;
    long crc = state;
    for (; at <= offset + length - Long.BYTES; at += Long.BYTES) {
      long word = crc ^ (long) WORDS.get(bytes, at);
      crc = 0;
      for (int i = 0; i < Long.BYTES; i++) {
        crc ^= TABLE[(7 - i) << 8 | ((int) (word >>> (8 * i)) & 0xff)];
      }
    }
    state = crc;
    for (; at < offset + length; at++) {
      update(bytes[at]);
    }
  }

  @Override
  public long getValue() {
    return ~state;
  }

  @Override
  public void reset() {
    state = -1;
  }

  private static long[] table() {
    long[] table = new long[Long.BYTES * 256];
    for (int i = 0; i < table.length; i++) {
      long crc = i < 256 ? i : table[i - 256];
      for (int bit = 0; bit < 8; bit++) {
        crc = (crc >>> 1) ^ (-(crc & 1) & POLYNOMIAL);
      }
      table[i] = crc;
    }
    return table;
  }
}
