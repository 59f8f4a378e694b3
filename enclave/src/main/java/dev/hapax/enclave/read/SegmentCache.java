package dev.hapax.enclave.read;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.call.MemoryBudget;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.enclave.segment.SegmentCodec;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The segments that one read has decrypted but not used up. A shard's segment spans more of the
 * stream than a step does, so without this cache each step would decompress it again.
 *
 * <p>Reads share no cache, since a quick answer would tell a tenant what another has just read.
 */
final class SegmentCache {
  /** This holds a segment of chunks and one of tar headers for each of 64 shards. */
  private static final long MAX_BYTES = 32L << 20;

  private static final class Opened {
    final List<ByteBuffer> chunks;
    final int heldBytes;
    long unreadBytes;

    Opened(List<ByteBuffer> chunks) {
      this.chunks = chunks;
      chunks.forEach(chunk -> unreadBytes += chunk.remaining());
      heldBytes = (int) unreadBytes + CHUNK_BYTES * chunks.size();
    }

    /** An edited object never reads the few bytes that its deltas have replaced. */
    boolean isUsedUp() {
      return unreadBytes <= heldBytes / 16;
    }
  }

  private static final int CHUNK_BYTES = 64;

  private final ZoneKeys zone;
  private final MemoryBudget memory;
  private final LinkedHashMap<ShardSegment, Opened> byLastUse = new LinkedHashMap<>();

  /** Steps that need a segment at the same moment take turns, so that only one decompresses it. */
  private final Object[] opening = Stream.generate(Object::new).limit(32).toArray();

  private long heldBytes;
  private boolean closed;

  /** When the budget is used up, reads go on without caching. */
  SegmentCache(ZoneKeys zone, MemoryBudget memory) {
    this.zone = zone;
    this.memory = memory;
  }

  /** Returns a cache that keeps nothing. */
  static SegmentCache none(ZoneKeys zone) {
    return new SegmentCache(zone, new MemoryBudget("nothing", 0));
  }

  /** Returns the chunks by ordinal, for a step that uses {@code taken} bytes of them. */
  List<ByteBuffer> open(ShardSegment segment, ByteString body, int taken) {
    synchronized (opening[Math.floorMod(segment.hashCode(), opening.length)]) {
      List<ByteBuffer> known = take(segment, taken);
      if (known != null) {
        return known;
      }
      var opened = new Opened(SegmentCodec.decrypt(zone, segment.id(), body));
      opened.unreadBytes -= taken;
      keep(segment, opened);
      return opened.chunks;
    }
  }

  /** Drops a segment. After a failed check, the host may have it repaired and bring it again. */
  synchronized void forget(ShardSegment segment) {
    Opened gone = byLastUse.remove(segment);
    if (gone != null) {
      heldBytes -= gone.heldBytes;
      memory.giveBack(gone.heldBytes);
    }
  }

  synchronized void close() {
    closed = true;
    List.copyOf(byLastUse.keySet()).forEach(this::forget);
  }

  private synchronized @Nullable List<ByteBuffer> take(ShardSegment segment, int taken) {
    Opened opened = byLastUse.get(segment);
    if (opened == null) {
      return null;
    }
    opened.unreadBytes -= taken;
    if (!opened.isUsedUp()) {
      byLastUse.putLast(segment, opened);
    } else {
      forget(segment);
    }
    return opened.chunks;
  }

  private synchronized void keep(ShardSegment segment, Opened opened) {
    if (closed || opened.isUsedUp() || byLastUse.containsKey(segment)) {
      return;
    }
    while (heldBytes + opened.heldBytes > MAX_BYTES || !memory.tryTake(opened.heldBytes)) {
      if (byLastUse.isEmpty()) {
        return;
      }
      forget(byLastUse.firstEntry().getKey());
    }
    heldBytes += opened.heldBytes;
    byLastUse.put(segment, opened);
  }
}
