package dev.hapax.nbd;

import java.util.LinkedHashSet;
import java.util.SequencedSet;

/** Bounds the requests in flight on all connections. Only the event loop uses it. */
final class RequestRoom {
  private static final long MAX_BYTES = 2L * Export.MAX_PAYLOAD_BYTES;

  /** What each is charged besides its payload, which makes room for some 2,000 small ones. */
  private static final int REQUEST_BYTES = 32 * 1024;

  private final SequencedSet<Runnable> waiting = new LinkedHashSet<>();
  private long bytes;

  /** If there is no room, the callback runs once there may be. */
  boolean tryTake(int payloadBytes, Runnable retry) {
    if (bytes + payloadBytes + REQUEST_BYTES > MAX_BYTES) {
      waiting.add(retry);
      return false;
    }
    bytes += payloadBytes + REQUEST_BYTES;
    return true;
  }

  void giveBack(int payloadBytes) {
    bytes -= payloadBytes + REQUEST_BYTES;
    for (int left = waiting.size(); left > 0 && !waiting.isEmpty(); left--) {
      waiting.removeFirst().run();
    }
  }
}
