package dev.hapax.ingest.operations.upload;

import com.google.protobuf.ByteString;
import dev.hapax.http.Serving;
import dev.hapax.ingest.operations.limits.TransferLimits;
import dev.hapax.messaging.Background;
import dev.hapax.messaging.Waiting;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.Feed;
import dev.hapax.protocol.calls.FeedResult;
import dev.hapax.protocol.calls.PrepareWindowResult;
import dev.hapax.protocol.calls.Window;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/** Takes a client-encrypted upload's claims, and asks the client for what they do not cover. */
final class ClaimSource implements ContentSource {
  private static final Duration TIMEOUT = Serving.MAX_SILENCE;

  /** This limit is shorter because the window holds memory while it waits. */
  private static final Duration SUPPLY_TIMEOUT = Duration.ofMinutes(2);

  /** A client is asked for this many windows at once, which keeps its link busy. */
  private static final int MAX_TRANSFERS = 2;

  private final UploadDriver upload;
  private final ClientFrames client;
  private final IntFunction<TransferLimits.Reservation> memory;
  private final SharedReader reader;

  /** The client can decrypt the enclave's frames only in the order of their making. */
  private final ReentrantLock asking = new ReentrantLock();

  private final Set<Long> supplied = ConcurrentHashMap.newKeySet();
  private final Queue<Future<?>> inFlight = new ConcurrentLinkedQueue<>();
  private final AtomicLong claims = new AtomicLong();

  /** The newest windows' transfers. Only the frame handler uses this field. */
  private final Deque<ChunkTransfer> latest = new ArrayDeque<>();

  private volatile Optional<PendingWindow> last = Optional.empty();
  private volatile Runnable freeLast = () -> {};

  ClaimSource(
      UploadDriver upload, ClientFrames client, IntFunction<TransferLimits.Reservation> memory) {
    this.upload = upload;
    this.client = client;
    this.memory = memory;

    reader = new SharedReader(client, this::handle);
  }

  @Override
  public Optional<PendingWindow> feedAll() {
    while (last.isEmpty()) {
      long seen = claims.get();
      reader.readUntil(() -> claims.get() > seen || last.isPresent(), TIMEOUT, "its next claim");
    }
    return last;
  }

  @Override
  public void awaitWindows() {
    inFlight.forEach(window -> Waiting.get(window, TIMEOUT, "a part of the upload"));
    reader.requireNoFailure();
  }

  private void handle(ByteString frame) {
    FeedResult fed = upload.feed(Feed.newBuilder().setData(frame));
    if (fed.hasSupplied()) {
      supplied.add(fed.getSupplied());
    }
    if (fed.hasWindow()) {

      open(fed.getWindow(), fed.getClaimedBytes());
      claims.incrementAndGet();
    }
  }

  private void open(Window claimed, int bytes) {
    List<Future<Boolean>> first = new ArrayList<>();
    // Windows reserve in order, or later ones could hold the memory that an earlier one needs.
    Optional.ofNullable(latest.peekLast()).ifPresent(it -> first.add(it.hasMemory));
    if (latest.size() == MAX_TRANSFERS) {
      first.add(latest.remove().hasChunks);
    }
    var transfer = new ChunkTransfer(claimed.getNumber(), bytes, first);
    latest.add(transfer);
    PendingWindow window = upload.track(claimed, bytes, Optional.of(transfer));
    if (claimed.getLast()) {
      freeLast = transfer::end;
      last = Optional.of(window);
      return;
    }
    inFlight.removeIf(Future::isDone);
    inFlight.add(
        Background.run(() -> {
          try {
            upload.commitWindow(window);
            client.send(ByteString.EMPTY);
          } catch (RuntimeException e) {
            reader.fail(e);
          } finally {
            transfer.end();
          }
        }));
  }

  @Override
  public void close() {
    reader.fail(Refusal.unavailable("the upload has ended"));
    freeLast.run();
  }

  /** One window's chunks on their way from the client, and the memory that they take. */
  private final class ChunkTransfer implements PendingWindow.ChunkSupplier {
    private final long number;
    private final int claimedBytes;
    private final List<Future<Boolean>> first;
    private final CompletableFuture<Boolean> hasMemory = new CompletableFuture<>();
    private final CompletableFuture<Boolean> hasChunks = new CompletableFuture<>();
    private Optional<TransferLimits.Reservation> held = Optional.empty();

    ChunkTransfer(long number, int claimedBytes, List<Future<Boolean>> first) {
      this.number = number;
      this.claimedBytes = claimedBytes;
      this.first = first;
    }

    /** A redone window asks again without reserving. The enclave's own limit covers it. */
    @Override
    public void obtain(Supplier<PrepareWindowResult> question) {
      boolean isFirst = !hasMemory.isDone();
      if (isFirst) {
        reserve();
      }
      PrepareWindowResult asked = ask(question);
      if (isFirst) {
        held.orElseThrow().keep(asked.getWantedBytes());
      }
      if (!asked.getFrame().isEmpty()) {
        reader.readUntil(
            () -> supplied.contains(number), SUPPLY_TIMEOUT, "the chunks that it was asked for");
        supplied.remove(number);
      }
      hasChunks.complete(true);
    }

    void end() {
      held.ifPresent(TransferLimits.Reservation::close);
      hasMemory.complete(false);
      hasChunks.complete(false);
    }

    private void reserve() {
      first.forEach(it -> Waiting.get(it, TIMEOUT, "an earlier part of the upload"));
      reader.requireNoFailure();
      held = Optional.of(memory.apply(claimedBytes));
      hasMemory.complete(true);
    }

    private PrepareWindowResult ask(Supplier<PrepareWindowResult> question) {
      asking.lock();
      try {
        PrepareWindowResult asked = question.get();
        if (!asked.getFrame().isEmpty()) {
          client.send(asked.getFrame());
        }
        return asked;
      } finally {
        asking.unlock();
      }
    }
  }
}
