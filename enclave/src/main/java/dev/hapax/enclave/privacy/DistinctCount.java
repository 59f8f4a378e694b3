package dev.hapax.enclave.privacy;

import com.google.protobuf.ByteString;
import java.nio.ByteBuffer;

/** Counts distinct fingerprints in 4 KiB, with HyperLogLog (Flajolet and others, 2007). */
final class DistinctCount {
  static final int BYTES = 4096;

  /** The margin is three standard errors of 1.04 / sqrt(4096). */
  private static final double MARGIN = 0.95;

  /** The hash starts after the bytes that the shard and the sketch use. */
  private static final int HASH_AT = 20;

  private final ByteBuffer registers;

  DistinctCount(ByteBuffer memory) {
    registers = TableBytes.take(memory, BYTES);
  }

  void add(ByteString fingerprint) {
    int register = TableBytes.intAt(fingerprint, HASH_AT) & (BYTES - 1);
    int rank =
        Long.numberOfLeadingZeros(TableBytes.longAt(fingerprint, HASH_AT + Integer.BYTES) | 2) + 1;
    if (rank > registers.get(register)) {
      registers.put(register, (byte) rank);
    }
  }

  /** Returns an estimate that errs on the low side, since it decides how much space is granted. */
  long atLeast() {
    double sum = 0;
    int empty = 0;
    for (int register = 0; register < BYTES; register++) {
      sum += 1.0 / (1L << Math.min(62, registers.get(register)));
      empty += registers.get(register) == 0 ? 1 : 0;
    }
    double estimate = 0.7213 / (1 + 1.079 / BYTES) * BYTES * BYTES / sum;
    if (empty > 0 && estimate <= 3 * BYTES) {
      estimate = BYTES * StrictMath.log((double) BYTES / empty);
    }
    return (long) (MARGIN * estimate);
  }
}
