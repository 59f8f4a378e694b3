package dev.hapax.sdk.backup.create;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.backup.Block;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Finds stored blocks by the first 16 bytes of their hashes. Once the index is full, new blocks
 * evict old ones. That is safe, because an evicted block is only uploaded again.
 */
final class BlockIndex {
  /** The slots take 48 MiB, enough for about two million files or a terabyte of large ones. */
  private static final int MAX_SLOTS = 1 << 21;

  private static final int MAX_PROBES = 64;

  /** A slot has two words of hash, then the pack's number and the offset, or 0 if it is free. */
  private static final int WORDS = 3;

  private final List<ByteString> packs = new ArrayList<>();
  private final Map<ByteString, Integer> numbers = new HashMap<>();
  private long[] slots = new long[WORDS * 1024];

  Optional<Block> find(ByteString hash, int length) {
    ByteBuffer key = hash.asReadOnlyByteBuffer();
    int at = slotFor(key.getLong(), key.getLong());
    if (at < 0 || slots[at + 2] == 0) {
      return Optional.empty();
    }
    long location = slots[at + 2];
    return Optional.of(
        Block.newBuilder()
            .setPack(packs.get((int) (location >>> Integer.SIZE) - 1))
            .setOffset((int) location)
            .setLength(length)
            .setHash(hash)
            .build());
  }

  /** Adds the block, and replaces any other location of the same bytes. */
  void add(Block block) {
    if (block.getHash().size() < 2 * Long.BYTES) {
      return;
    }
    Integer number = numbers.get(block.getPack());
    if (number == null) {
      packs.add(Bytes.detach(block.getPack()));
      number = packs.size();
      numbers.put(packs.getLast(), number);
    }
    ByteBuffer key = block.getHash().asReadOnlyByteBuffer();
    put(
        key.getLong(),
        key.getLong(),
        (long) number << Integer.SIZE | Integer.toUnsignedLong(block.getOffset()));
  }

  private void put(long first, long second, long location) {
    int at = slotFor(first, second);
    while (at < 0 && slots.length < WORDS * MAX_SLOTS) {
      grow();
      at = slotFor(first, second);
    }
    at = at < 0 ? slotAt(first) : at;
    slots[at] = first;
    slots[at + 1] = second;
    slots[at + 2] = location;
  }

  /** Returns the slot that has this hash, or else a free slot, or else -1. */
  private int slotFor(long first, long second) {
    for (int probe = 0; probe < MAX_PROBES; probe++) {
      int at = slotAt(first + probe);
      if (slots[at + 2] == 0 || (slots[at] == first && slots[at + 1] == second)) {
        return at;
      }
    }
    return -1;
  }

  private int slotAt(long hash) {
    return WORDS * (int) (hash & (slots.length / WORDS - 1));
  }

  private void grow() {
    long[] old = slots;
    slots = new long[2 * old.length];
    for (int at = 0; at < old.length; at += WORDS) {
      if (old[at + 2] != 0) {
        put(old[at], old[at + 1], old[at + 2]);
      }
    }
  }
}
