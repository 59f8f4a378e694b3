package dev.hapax.enclave.collection;

import dev.hapax.enclave.segment.AddressWord;
import dev.hapax.protocol.Limits;

/**
 * An exact set of addresses in fixed memory. It covers a range of segment ids. When it runs full it
 * halves the range and says nothing more about the rest, which a later survey takes.
 */
final class AddressSet {
  private static final long GOLDEN = 0x9e3779b97f4a7c15L;

  private final long[] keys;

  /** 0 in a free slot. */
  private final long[] bits;

  private final long from;
  private long to = Limits.MARK_SET_END;
  private int size;

  AddressSet(int slots, long from) {
    keys = new long[slots];
    bits = new long[slots];
    this.from = from;
  }

  /** Where the covered range ends. It only ever falls. */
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

  /** Whether the set covers these addresses and some of them are not in it. */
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

  /** The key's slot, or the free one where it belongs. */
  private int slotOf(long key) {
    int slot = (int) Math.unsignedMultiplyHigh(key * GOLDEN, keys.length);
    while (bits[slot] != 0 && keys[slot] != key) {
      slot = (slot + 1) % keys.length;
    }
    return slot;
  }

  /** Starts past a free slot, so that each entry is put back after all that probed before it. */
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
