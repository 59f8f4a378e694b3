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

  /** A free slot has no bits set. */
  private final long[] bits;

  private final long from;
  private long to = Limits.MARK_SET_END;
  private int size;

  AddressSet(int slots, long from) {
    keys = new long[slots];
    bits = new long[slots];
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
    return covers(word.key()) && (word.bits() & ~bits[slotOf(word.key())]) != 0;
  }

  private boolean covers(long key) {
    long point = AddressWord.pointOf(key);
    return point >= from && point < to;
  }

  private void put(long key, long added) {
    int slot = slotOf(key);
    size += bits[slot] == 0 ? 1 : 0;
    keys[slot] = key;
    bits[slot] |= added;
  }

  /** Returns the key's slot, or the free slot where the key belongs. */
  private int slotOf(long key) {
    int slot = (int) Math.unsignedMultiplyHigh(key * GOLDEN, keys.length);
    while (bits[slot] != 0 && keys[slot] != key) {
      slot = (slot + 1) % keys.length;
    }
    return slot;
  }

  /** Rehashes from a free slot on, so each entry is put back after those that it probed past. */
  private void halve() {
    to = from + (to - from) / 2;
    int free = 0;
    while (bits[free] != 0) {
      free++;
    }
    for (int step = 1; step < keys.length; step++) {
      int slot = (free + step) % keys.length;
      long held = bits[slot];
      if (held != 0) {
        bits[slot] = 0;
        size--;
        if (covers(keys[slot])) {
          put(keys[slot], held);
        }
      }
    }
  }
}
