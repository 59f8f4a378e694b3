package dev.hapax.lab.workload;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Prf;
import dev.hapax.protocol.Bytes;
import it.unimi.dsi.fastutil.HashCommon;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.nio.ByteBuffer;

/** The distinct chunks of a workload, numbered from 0. Each is known by a 64-bit hash. */
public final class Chunks {
  private final Long2IntOpenHashMap numbers = new Long2IntOpenHashMap();
  private final LongArrayList hashes = new LongArrayList();
  private final IntArrayList sizes = new IntArrayList();
  private long bytes;

  /** Returns the chunk's number, old or new. The hash must be well mixed. */
  public int add(long hash, int size) {
    int chunk = numbers.getOrDefault(hash, count());
    if (chunk == count()) {
      numbers.put(hash, chunk);
      hashes.add(hash);
      sizes.add(size);
      bytes += size;
    }
    return chunk;
  }

  public int count() {
    return hashes.size();
  }

  /** Returns the bytes that exact deduplication stores. */
  public long bytes() {
    return bytes;
  }

  public int size(int chunk) {
    return sizes.getInt(chunk);
  }

  public long hash(int chunk) {
    return hashes.getLong(chunk);
  }

  /** Returns the chunk's slot, which is its fingerprint's first byte. */
  public int slot(int chunk) {
    return (int) (hash(chunk) >>> (Long.SIZE - Byte.SIZE));
  }

  /** Stretches the hash to a full fingerprint, since the policies read different bytes of it. */
  public ByteString fingerprint(int chunk) {
    ByteBuffer fingerprint = ByteBuffer.allocate(Prf.BYTES);
    for (long word = hash(chunk);
        fingerprint.hasRemaining();
        word = HashCommon.murmurHash3(word + 1)) {
      fingerprint.putLong(word);
    }
    return Bytes.wrap(fingerprint.array());
  }
}
