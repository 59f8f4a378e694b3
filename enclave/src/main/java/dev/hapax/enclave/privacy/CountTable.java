package dev.hapax.enclave.privacy;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Refusal;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;

/**
 * A count for each of a fixed number of chunks. The key is 64 bits of the fingerprint. Two chunks
 * that share those bits count together, so neither count is ever too low.
 */
final class CountTable {
  private static final int KEY_AT = 8;

  private final int capacity;
  private final LongBuffer keys;

  /** A free slot has the count 0. The number of used slots follows the last slot. */
  private final IntBuffer counts;

  CountTable(ByteBuffer memory, int capacity) {
    this.capacity = capacity;
    long slots = slotsFor(capacity);
    keys = TableBytes.take(memory, slots * Long.BYTES).asLongBuffer();
    counts = TableBytes.take(memory, (slots + 1) * Integer.BYTES).asIntBuffer();
  }

  static long bytesFor(int capacity) {
    return slotsFor(capacity) * (Long.BYTES + Integer.BYTES) + Integer.BYTES;
  }

  /** Returns the new count, or 0 for a new chunk that finds no room. */
  int add(ByteString fingerprint) {
    long key = TableBytes.longAt(fingerprint, KEY_AT);
    int slot = slotOf(key);
    if (counts.get(slot) == 0) {
      if (room() == 0) {
        return 0;
      }
      keys.put(slot, key);
      raise(keys.capacity());
    }
    return raise(slot);
  }

  int get(ByteString fingerprint) {
    return counts.get(slotOf(TableBytes.longAt(fingerprint, KEY_AT)));
  }

  int room() {
    return capacity - counts.get(keys.capacity());
  }

  private int raise(int at) {
    counts.put(at, Math.incrementExact(counts.get(at)));
    return counts.get(at);
  }

  /** Returns the key's slot, or the free slot where the key belongs. */
  private int slotOf(long key) {
    int slot = (int) Math.unsignedMultiplyHigh(key, keys.capacity());
    for (int probes = 1; counts.get(slot) != 0 && keys.get(slot) != key; probes++) {
      if (probes == keys.capacity()) {
        throw Refusal.damaged("the counters were put together from different copies");
      }
      slot = (slot + 1) % keys.capacity();
    }
    return slot;
  }

  private static long slotsFor(int capacity) {
    return capacity + capacity / 3L + 1;
  }
}
