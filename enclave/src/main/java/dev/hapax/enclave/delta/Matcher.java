package dev.hapax.enclave.delta;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Finds the runs of a chunk that also occur in a base, greedily and in linear time. */
final class Matcher {
  /** {@code length} bytes at {@code at} in the chunk equal those at {@code from} in the base. */
  record Match(int at, int from, int length) {}

  /** The table has the hash of each 32 bytes of the base. */
  private static final int HASHED_BYTES = 32;

  private static final int STRIDE = HASHED_BYTES;

  /** A shorter match saves too little for the extent and the segment that it adds to a read. */
  private static final int MIN_MATCH = 96;

  /** A match that goes on where the last one would have ended needs no further segment. */
  private static final int MIN_RESUMED_MATCH = HASHED_BYTES;

  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long MULTIPLIER = 0x9E3779B97F4A7C15L;

  private final byte[] base;
  private final int[] places;

  Matcher(byte[] base) {
    this.base = base;
    places = new int[4 * Integer.highestOneBit(base.length / STRIDE + 1)];
    // Going backwards leaves the first of equal places in the table, where a match is longest.
    for (int from = base.length - HASHED_BYTES; from >= 0; from -= STRIDE) {
      places[slotOf(base, from)] = from;
    }
  }

  /** Returns matches in the chunk's order, which do not overlap there. */
  List<Match> match(ByteBuffer chunk) {
    byte[] bytes = chunk.array();
    int start = chunk.arrayOffset() + chunk.position();
    int end = start + chunk.remaining();
    List<Match> matches = new ArrayList<>();
    int matchedTo = start;
    int shift = Integer.MIN_VALUE / 2;
    for (int at = start; at <= end - HASHED_BYTES; ) {
      boolean resumes = startsAlike(bytes, at, at + shift);
      int from = resumes ? at + shift : places[slotOf(bytes, at)];
      if (resumes || startsAlike(bytes, at, from)) {
        int ahead = alikeAhead(bytes, at, end, from);
        int behind = alikeBehind(bytes, at, matchedTo, from);
        if (ahead + behind >= (resumes ? MIN_RESUMED_MATCH : MIN_MATCH)) {
          matches.add(new Match(at - behind - start, from - behind, behind + ahead));
          shift = from - at;
          at += ahead;
          matchedTo = at;
          continue;
        }
      }
      // Unlike data is crossed in ever longer hops. An odd hop still meets the table's stride.
      at += (at - matchedTo) / 64 | 1;
    }
    return matches;
  }

  private boolean startsAlike(byte[] bytes, int at, int from) {
    return from >= 0
        && from <= base.length - HASHED_BYTES
        && (long) WORDS.get(bytes, at) == (long) WORDS.get(base, from)
        && Arrays.equals(bytes, at, at + HASHED_BYTES, base, from, from + HASHED_BYTES);
  }

  private int alikeAhead(byte[] bytes, int at, int end, int from) {
    int most = Math.min(end - at, base.length - from);
    int differs = Arrays.mismatch(bytes, at, at + most, base, from, from + most);
    return differs < 0 ? most : differs;
  }

  private int alikeBehind(byte[] bytes, int at, int start, int from) {
    int most = Math.min(at - start, from);
    int alike = 0;
    while (alike < most && bytes[at - alike - 1] == base[from - alike - 1]) {
      alike++;
    }
    return alike;
  }

  private int slotOf(byte[] bytes, int at) {
    long hash = 0;
    for (int word = 0; word < HASHED_BYTES; word += Long.BYTES) {
      hash = (Long.rotateLeft(hash, 29) + (long) WORDS.get(bytes, at + word)) * MULTIPLIER;
    }
    return (int) (hash >>> 40) & (places.length - 1);
  }
}
