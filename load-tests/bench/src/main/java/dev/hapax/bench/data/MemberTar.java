package dev.hapax.bench.data;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** A ustar archive of small members, all distinct: the most index entries for the fewest bytes. */
public final class MemberTar {
  static final int MEMBER_BYTES = 160;
  private static final int BLOCK_BYTES = 512;

  /** A member with its header and padding. */
  public static final int ENTRY_BYTES = 2 * BLOCK_BYTES;

  private static final int NAME_DIGITS = 12;
  private static final int CHECKSUM_AT = 148;

  private MemberTar() {}

  public static void write(long seed, long members, OutputStream out) throws IOException {
    byte[] header = header();
    byte[] body = new byte[BLOCK_BYTES];
    // The rest stays the same and compresses away, so that millions of members fit a small disk.
    Arrays.fill(body, 0, MEMBER_BYTES, (byte) '.');
    ByteBuffer identity = ByteBuffer.wrap(body).putLong(0, seed);
    for (long member = 0; member < members; member++) {
      putOctal(header, 0, NAME_DIGITS, member);
      putChecksum(header);
      identity.putLong(Long.BYTES, member);
      out.write(header);
      out.write(body);
    }
    out.write(new byte[2 * BLOCK_BYTES]);
  }

  private static byte[] header() {
    byte[] header = new byte[BLOCK_BYTES];
    putOctal(header, 100, 7, 0644); // mode
    putOctal(header, 108, 7, 0); // owner
    putOctal(header, 116, 7, 0); // group
    putOctal(header, 124, 11, MEMBER_BYTES);
    putOctal(header, 136, 11, 0); // time
    header[156] = '0'; // a regular file
    ByteBuffer.wrap(header).put(257, ("ustar\0" + "00").getBytes(US_ASCII));
    return header;
  }

  private static void putChecksum(byte[] header) {
    Arrays.fill(header, CHECKSUM_AT, CHECKSUM_AT + 8, (byte) ' ');
    int sum = 0;
    for (byte b : header) {
      sum += b;
    }
    putOctal(header, CHECKSUM_AT, 6, sum);
    header[CHECKSUM_AT + 6] = 0;
  }

  private static void putOctal(byte[] header, int at, int digits, long value) {
    for (int i = 0; i < digits; i++) {
      header[at + digits - 1 - i] = (byte) ('0' + ((value >>> (3 * i)) & 7));
    }
  }
}
