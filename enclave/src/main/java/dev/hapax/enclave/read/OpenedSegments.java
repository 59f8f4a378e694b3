package dev.hapax.enclave.read;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.call.MemoryBudget;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.enclave.segment.SegmentCodec;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The segments that one read has opened but not used up. A shard's segment spans more of the stream
 * than a step does, so without this it would be decompressed once for each.
 *
 * <p>It is not shared between reads: a quick answer would tell a tenant what another has just read.
 */
final class OpenedSegments {
  /** A segment of chunks and one of tar headers for each of 64 shards. */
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
  }

  private static final int CHUNK_BYTES = 64;

  private final ZoneKeys zone;
  private final MemoryBudget memory;
  private final LinkedHashMap<HeldSegment, Opened> byLastUse = new LinkedHashMap<>();
  private long heldBytes;
  private boolean closed;

  /** When the budget is used up, reads go on without. */
  OpenedSegments(ZoneKeys zone, MemoryBudget memory) {
    this.zone = zone;
    this.memory = memory;
  }

  /** The chunks by ordinal, for a step that takes so many bytes of them. */
  List<ByteBuffer> open(HeldSegment segment, ByteString body, int taken) {
    List<ByteBuffer> known = take(segment, taken);
    if (known != null) {
      return known;
    }
    var opened = new Opened(SegmentCodec.decrypt(zone, segment.id(), body));
    opened.unreadBytes -= taken;
    keep(segment, opened);
    return opened.chunks;
  }

  /** After a failed check: the host may have the segment repaired, and bring it again. */
  synchronized void forget(HeldSegment segment) {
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

  private synchronized @Nullable List<ByteBuffer> take(HeldSegment segment, int taken) {
    Opened opened = byLastUse.get(segment);
    if (opened == null) {
      return null;
    }
    opened.unreadBytes -= taken;
    if (opened.unreadBytes > 0) {
      byLastUse.putLast(segment, opened);
    } else {
      forget(segment);
    }
    return opened.chunks;
  }

  private synchronized void keep(HeldSegment segment, Opened opened) {
    if (closed || opened.unreadBytes <= 0 || byLastUse.containsKey(segment)) {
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
