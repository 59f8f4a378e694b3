package dev.hapax.enclave.privacy;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.keys.Privacy;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.random.RandomGenerator;

/** S2Dedup's Exact. A table counts writes, t to a copy, and a full table ends the epoch. */
record EpochExactPolicy(Privacy.EpochExact settings, int shards) implements PrivacyPolicy {
  @Override
  public long counterBytes() {
    return Integer.BYTES + CountTable.bytesFor(capacity());
  }

  @Override
  public Counters countIn(ByteBuffer memory, RandomGenerator random) {
    IntBuffer writesSoFar = TableBytes.take(memory, Integer.BYTES).asIntBuffer();
    var table = new CountTable(memory, capacity());
    return new Counters() {
      @Override
      public int copyFor(ByteString fingerprint) {
        writesSoFar.put(0, writesSoFar.get(0) + 1);
        int count = table.add(fingerprint);
        // One batch may be larger than the whole table. Each write left over gets its own copy.
        return count == 0 ? -writesSoFar.get(0) : (count - 1) / settings.getThreshold();
      }

      @Override
      public int newestCopy(ByteString fingerprint) {
        return Math.max(0, table.get(fingerprint) - 1) / settings.getThreshold();
      }

      @Override
      public boolean haveRoomFor(int writes) {
        return table.room() >= Math.min(writes, capacity())
            && writesSoFar.get(0) <= Integer.MAX_VALUE - writes;
      }
    };
  }

  private int capacity() {
    return Math.ceilDiv(settings.getTableEntries(), shards);
  }
}
