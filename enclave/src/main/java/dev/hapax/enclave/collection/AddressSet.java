package dev.hapax.enclave.collection;

import dev.hapax.enclave.segment.AddressWord;
import dev.hapax.protocol.Limits;

/**
 * An exact set of addresses in fixed memory, which covers a range of segment ids. When the set is
 * full, it halves the range and says nothing more about the rest. A later round covers that.
 */
final class AddressSet {
  private static final long GOLDEN = 0x9e3779b97f4a7c15L;

  private final long[] keys;

  /** A free entry has no bits set. */
  private final long[] bits;

  private final long from;
  private long to = Limits.MARK_SET_END;
  private int size;

  AddressSet(int entries, long from) {
    keys = new long[entries];
    bits = new long[entries];
    this.from = from;
  }

  /** Returns the end of the covered range, which only ever falls. */
  long reached() {
    return to;
  }

  void add(AddressWord word) {
    if (covers(word.key()) && word.bits() != 0) {
      put(word.key(), word.bits());
      while (size > keys.length / 4 * 3) {
        halve();
      }
    }
  }

  /** Returns whether the set covers these addresses and lacks at least one of them. */
  boolean lacks(AddressWord word) {
    return covers(word.key()) && (word.bits() & ~bits[entryOf(word.key())]) != 0;
  }

  private boolean covers(long key) {
    long point = AddressWord.pointOf(key);
    return point >= from && point < to;
  }

  private void put(long key, long added) {
    int entry = entryOf(key);
    size += bits[entry] == 0 ? 1 : 0;
    keys[entry] = key;
    bits[entry] |= added;
  }

  /** Returns the key's entry, or the free entry where the key belongs. */
  private int entryOf(long key) {
    int entry = (int) Math.unsignedMultiplyHigh(key * GOLDEN, keys.length);
    while (bits[entry] != 0 && keys[entry] != key) {
      entry = (entry + 1) % keys.length;
    }
    return entry;
  }

  /** Rehashes from a free entry on, so each key is put back after those that it probed past. */
  private void halve() {
    to = from + (to - from) / 2;
    int free = 0;
    while (bits[free] != 0) {
      free++;
    }
    for (int step = 1; step < keys.length; step++) {
      int entry = (free + step) % keys.length;
      long held = bits[entry];
      if (held != 0) {
        bits[entry] = 0;
        size--;
        if (covers(keys[entry])) {
          put(keys[entry], held);
        }
      }
    }
  }
}
