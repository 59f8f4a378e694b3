package dev.hapax.sdk.backup.store;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Padme;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Limits;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The layout of blocks in a pack. A block of a file is a tar member, so the server cuts a chunk at
 * each block and deduplicates it across packs. Nodes lie end to end in packs of their own.
 */
public enum PackFormat {
  CONTENT(32 << 20, 64 << 10),
  NODES(4 << 20, 4 << 10);

  public static final int MAX_BLOCK_BYTES = 2 << 20;
  public static final int RUN_BYTES = 8;

  private static final int TAR_BLOCK = 512;
  private static final int SIZE_AT = 124;
  private static final int CHECKSUM_AT = 148;
  private static final byte[] TAR_HEADER = new byte[TAR_BLOCK];

  static {
    Map.of(
            0,
            "hapax-backup-1",
            100,
            "0000600",
            CHECKSUM_AT,
            "        ",
            156,
            "0",
            257,
            "ustar\0" + "00")
        .forEach((at, text) ->
            System.arraycopy(text.getBytes(US_ASCII), 0, TAR_HEADER, at, text.length()));
  }

  private static final int HEADER_SUM = IntStream.range(0, TAR_BLOCK).map(i -> TAR_HEADER[i]).sum();

  public final int maxBytes;
  private final int granule;

  PackFormat(int maxBytes, int granule) {
    this.maxBytes = maxBytes;
    this.granule = granule;
  }

  public static ByteString newId(ByteString run) {
    return run.concat(Bytes.random(Limits.ID_BYTES - RUN_BYTES));
  }

  public static ByteString runOf(ByteString pack) {
    return pack.substring(0, Math.min(pack.size(), RUN_BYTES));
  }

  /** Pads a pack, because the host sees its size, and a backup may have changed only one file. */
  public int padded(int length) {
    return Math.ceilDiv(Padme.padded(length), granule) * granule;
  }

  public int bytesBefore() {
    return this == CONTENT ? TAR_BLOCK : 0;
  }

  /** Returns the space that a block takes, with its header and padding. */
  public int bytesFor(int length) {
    return this == CONTENT ? TAR_BLOCK + Math.ceilDiv(length, TAR_BLOCK) * TAR_BLOCK : length;
  }

  public void write(byte[] pack, int at, byte[] block, int offset, int length) {
    if (this == CONTENT) {
      System.arraycopy(TAR_HEADER, 0, pack, at, TAR_BLOCK);
      int sum = HEADER_SUM + writeOctal(pack, at + SIZE_AT, 11, length);
      var _ = writeOctal(pack, at + CHECKSUM_AT, 6, sum);
    }
    System.arraycopy(block, offset, pack, at + bytesBefore(), length);
    Arrays.fill(pack, at + bytesBefore() + length, at + bytesFor(length), (byte) 0);
  }

  /** Returns the sum of the bytes that it wrote. */
  private static int writeOctal(byte[] pack, int at, int digits, long value) {
    int sum = 0;
    for (int i = 0; i < digits; i++) {
      pack[at + i] = (byte) ('0' + ((value >>> (3 * (digits - 1 - i))) & 7));
      sum += pack[at + i];
    }
    return sum;
  }
}
