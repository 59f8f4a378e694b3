package dev.hapax.nbd;

import dev.hapax.sdk.Disk;
import java.util.function.Consumer;

/** What a server offers its connections. */
record Export(String name, Disk disk, Consumer<String> failures, RequestRoom room) {
  /** The limit on a read or write. Clients assume this much of a server that names no limit. */
  static final int MAX_PAYLOAD_BYTES = 32 << 20;

  static final String ALLOCATION = "base:allocation";
  static final int ALLOCATION_ID = 1;

  private static final int HAS_FLAGS = 1;
  private static final int READ_ONLY = 1 << 1;
  private static final int SEND_FLUSH = 1 << 2;
  private static final int SEND_FUA = 1 << 3;
  private static final int SEND_TRIM = 1 << 5;
  private static final int SEND_WRITE_ZEROES = 1 << 6;
  private static final int SEND_DF = 1 << 7;
  private static final int CAN_MULTI_CONN = 1 << 8;
  private static final int SEND_FAST_ZERO = 1 << 11;

  boolean answersTo(String asked) {
    return asked.isEmpty() || asked.equals(name);
  }

  int transmissionFlags(boolean structured) {
    return HAS_FLAGS
        | SEND_FLUSH
        | CAN_MULTI_CONN
        | (structured ? SEND_DF : 0)
        | (disk.isReadOnly()
            ? READ_ONLY
            : SEND_FUA | SEND_TRIM | SEND_WRITE_ZEROES | SEND_FAST_ZERO);
  }
}
