package dev.hapax.sdk.encrypted;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.ClientEncryptionLimits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.encrypted.Supply;
import dev.hapax.protocol.encrypted.WantedChunks;
import dev.hapax.protocol.sealed.ClientMessage;
import dev.hapax.protocol.sealed.EnclaveMessage;
import dev.hapax.protocol.sealed.SessionMessage;
import dev.hapax.sdk.transport.EnclaveSession;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;

/** Sends an upload's claims. A separate thread sends the chunks that the enclave asks for. */
final class ClaimSender implements AutoCloseable {
  private static final int MIN_WINDOW_BYTES = 1 << 20;
  private static final Duration SLOW_SUPPLY = Duration.ofSeconds(1);

  private final EnclaveSession session;
  private final WindowMemory memory;

  /** A window's chunks stay until it is safe, as the enclave may want more after a collection. */
  private final NavigableMap<Long, List<ByteString>> open = new ConcurrentSkipListMap<>();

  private final Semaphore room = new Semaphore(ClientEncryptionLimits.MAX_OPEN_CLAIMS);
  private final Semaphore unanswered = new Semaphore(0);
  private final FutureTask<EnclaveMessage> stored = new FutureTask<>(this::answer);
  private final Thread answering;
  private long nextWindow;
  private volatile int windowBytes = 2 * MIN_WINDOW_BYTES;

  ClaimSender(EnclaveSession session, WindowMemory memory) {
    this.memory = memory;
    this.session = session;
    answering =
        Thread.ofVirtual()
            .start(() -> {
              stored.run();
              // After a failure, the upload may be waiting for memory or for room.
              memory.releaseAll();
              room.release(ClientEncryptionLimits.MAX_OPEN_CLAIMS);
            });
  }

  /** Returns the window size, which shrinks on a slow link to spare the server's memory. */
  int windowBytes() {
    return Math.max(windowBytes, MIN_WINDOW_BYTES);
  }

  /** Sends a claim, and first waits while too many claims are open. */
  void claim(WindowBuilder.Encrypted window) {
    room.acquireUninterruptibly();
    if (stored.isDone()) {
      var _ = OrderedTasks.await(stored);
      throw Refusal.damaged("the server ended the upload before its last claim");
    }
    open.put(nextWindow++, window.chunks());
    session.send(SessionMessage.newBuilder(), ClientMessage.newBuilder().setClaim(window.claim()));
    unanswered.release();
  }

  EnclaveMessage awaitStored() {
    return OrderedTasks.await(stored);
  }

  /**
   * Listens only while a claim is open, because the content may pause for longer than the timeout.
   */
  private EnclaveMessage answer() throws InterruptedException {
    while (true) {
      unanswered.acquire();
      Optional<EnclaveMessage> message = session.receiveAny();
      for (;
          message.filter(EnclaveMessage::hasWanted).isPresent();
          message = session.receiveAny()) {
        supply(message.orElseThrow().getWanted());
      }
      if (message.isPresent()) {
        return message.get();
      }
      open.pollFirstEntry();
      scale(2);
      room.release();
      memory.releaseOldest();
    }
  }

  private void supply(WantedChunks wanted) {
    List<ByteString> chunks = open.get(wanted.getWindow());
    BitSet places = BitSet.valueOf(wanted.getPlaces().toByteArray());
    if (chunks == null || places.length() > chunks.size()) {
      throw Refusal.damaged("the server asks for chunks of a window that it has called safe");
    }
    long began = System.nanoTime();
    Supply.Builder supply = Supply.newBuilder().setWindow(wanted.getWindow());
    int bytes = 0;
    for (int place : places.stream().toArray()) {
      ByteString chunk = chunks.get(place);
      if (bytes + chunk.size() > ClientEncryptionLimits.MAX_FRAME_BYTES) {
        send(supply);
        bytes = 0;
      }
      supply.addChunks(chunk);
      bytes += chunk.size();
    }
    send(supply);
    if (System.nanoTime() - began > SLOW_SUPPLY.toNanos()) {
      // The size doubles again when the window is safe, so the net effect is to halve it.
      scale(0.25);
    }
  }

  private void scale(double factor) {
    windowBytes =
        Math.clamp(
            (long) (factor * windowBytes),
            MIN_WINDOW_BYTES / 2,
            ClientEncryptionLimits.MAX_CLAIM_BYTES);
  }

  private void send(Supply.Builder supply) {
    session.send(SessionMessage.newBuilder(), ClientMessage.newBuilder().setSupply(supply));
    supply.clearChunks();
  }

  @Override
  public void close() {
    answering.interrupt();
  }
}
