package dev.hapax.chunking;

import java.util.Arrays;

/**
 * Reads the fields of a ustar, GNU or pax header that say where the next one lies. A wrong reading
 * only moves a cut, so anything odd counts as "not a header".
 */
final class TarHeader {
  static final int BYTES = 512;
  static final int MAGIC_AT = 257;

  /** The link name lies just before the magic, and is all zeros for anything but a link. */
  static final int LINK_NAME_BYTES = 100;

  static final long NO_SIZE = -1;

  private static final byte[] MAGIC = {'u', 's', 't', 'a', 'r'};
  private static final byte[] PAX_SIZE = {'s', 'i', 'z', 'e', '='};
  private static final int SIZE_AT = 124;
  private static final int SIZE_BYTES = 12;
  private static final int CHECKSUM_AT = 148;
  private static final int CHECKSUM_BYTES = 8;
  private static final int TYPE_AT = 156;
  private static final int MORE_SPARSE_IN_HEADER_AT = 482;
  private static final int MORE_SPARSE_IN_MAP_AT = 504;

  private TarHeader() {}

  /** Tells whether the 512 bytes at this offset are a header. */
  static boolean isAt(byte[] data, int at) {
    if (!startsWith(data, at + MAGIC_AT, MAGIC) || size(data, at) == NO_SIZE) {
      return false;
    }
    int unsigned = CHECKSUM_BYTES * ' ';
    int signed = unsigned;
    for (int i = at; i < at + BYTES; i++) {
      unsigned += data[i] & 0xff;
      signed += data[i];
    }
    for (int i = at + CHECKSUM_AT; i < at + CHECKSUM_AT + CHECKSUM_BYTES; i++) {
      unsigned -= data[i] & 0xff;
      signed -= data[i];
    }
    // Some old tars summed signed bytes.
    long stated = octal(data, at + CHECKSUM_AT, CHECKSUM_BYTES);
    return stated == unsigned || stated == signed;
  }

  /** Reads the size field, which is octal, or GNU's base 256 from 8 GiB on. */
  static long size(byte[] data, int at) {
    if (data[at + SIZE_AT] != (byte) 0x80) {
      return octal(data, at + SIZE_AT, SIZE_BYTES);
    }
    long size = 0;
    for (int i = at + SIZE_AT + 1; i < at + SIZE_AT + SIZE_BYTES; i++) {
      if (size >>> 54 != 0) {
        return NO_SIZE;
      }
      size = (size << 8) | (data[i] & 0xff);
    }
    return size;
  }

  /** Links, devices, folders and pipes have no content, whatever their size field says. */
  static boolean hasContent(byte[] data, int at) {
    return data[at + TYPE_AT] < '1' || data[at + TYPE_AT] > '6';
  }

  /** Tells whether the content is a long name or pax records, which belong with the headers. */
  static boolean isExtendedHeader(byte[] data, int at) {
    byte type = data[at + TYPE_AT];
    return isPax(data, at) || type == 'g' || type == 'L' || type == 'K';
  }

  static boolean isPax(byte[] data, int at) {
    return data[at + TYPE_AT] == 'x' || data[at + TYPE_AT] == 'X';
  }

  /** Tells whether blocks of a GNU sparse map lie between this header and its content. */
  static boolean hasSparseMap(byte[] data, int at) {
    return data[at + TYPE_AT] == 'S' && data[at + MORE_SPARSE_IN_HEADER_AT] != 0;
  }

  static boolean sparseMapContinues(byte[] data, int blockAt) {
    return data[blockAt + MORE_SPARSE_IN_MAP_AT] != 0;
  }

  /** Finds the {@code size} among pax records, each of which is "LENGTH key=value\n". */
  static long paxSize(byte[] data, int from, int to) {
    for (int at = from; at < to; ) {
      int space = at;
      while (space < to && data[space] != ' ') {
        space++;
      }
      long length = decimal(data, at, space);
      if (length <= space - at + 1 || length > to - at) {
        break;
      }
      int valueAt = space + 1 + PAX_SIZE.length;
      at += (int) length;
      if (valueAt < at && startsWith(data, space + 1, PAX_SIZE)) {
        return decimal(data, valueAt, at - 1);
      }
    }
    return NO_SIZE;
  }

  static int paddingAfter(long size) {
    return (int) (-size & (BYTES - 1));
  }

  private static long octal(byte[] data, int from, int length) {
    int at = from;
    int end = from + length;
    while (at < end && data[at] == ' ') {
      at++;
    }
    long value = 0;
    for (; at < end && data[at] >= '0' && data[at] <= '7'; at++) {
      value = (value << 3) | (data[at] - '0');
    }
    return at == end || data[at] == 0 || data[at] == ' ' ? value : NO_SIZE;
  }

  private static long decimal(byte[] data, int from, int to) {
    if (from == to || to - from > 18) {
      return NO_SIZE;
    }
    long value = 0;
    for (int at = from; at < to; at++) {
      if (data[at] < '0' || data[at] > '9') {
        return NO_SIZE;
      }
      value = 10 * value + (data[at] - '0');
    }
    return value;
  }

  private static boolean startsWith(byte[] data, int at, byte[] prefix) {
    return Arrays.equals(data, at, at + prefix.length, prefix, 0, prefix.length);
  }
}
