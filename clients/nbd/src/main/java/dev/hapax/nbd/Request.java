package dev.hapax.nbd;

import io.netty.buffer.ByteBuf;

/** The header of a request in the transmission phase. An offset from 2^63 on is negative here. */
record Request(int flags, int type, long cookie, long offset, long length) {
  static final int BYTES = 28;
  static final int MAGIC = 0x25609513;

  static final int READ = 0;
  static final int WRITE = 1;
  static final int DISCONNECT = 2;
  static final int FLUSH = 3;
  static final int TRIM = 4;
  static final int WRITE_ZEROES = 6;
  static final int BLOCK_STATUS = 7;

  static final int FUA = 1;
  static final int NO_HOLE = 1 << 1;
  static final int DF = 1 << 2;
  static final int REQ_ONE = 1 << 3;
  static final int FAST_ZERO = 1 << 4;

  /** Reads a request whose magic number has been consumed. */
  static Request read(ByteBuf in) {
    return new Request(
        in.readUnsignedShort(),
        in.readUnsignedShort(),
        in.readLong(),
        in.readLong(),
        in.readUnsignedInt());
  }

  boolean has(int flag) {
    return (flags & flag) != 0;
  }

  boolean changes() {
    return type == WRITE || type == TRIM || type == WRITE_ZEROES;
  }

  /** What it makes the server hold. A read that is too long is refused, and holds nothing. */
  int payloadBytes() {
    return (type == READ || type == WRITE) && length <= Export.MAX_PAYLOAD_BYTES ? (int) length : 0;
  }
}
