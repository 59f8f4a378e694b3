package dev.hapax.ingest.operations.upload;

import dev.hapax.protocol.calls.PrepareWindowResult;
import dev.hapax.protocol.shard.Receipt;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** A window whose bytes the enclave keeps until the catalog has accepted its page. */
final class PendingWindow {
  /** The client of a client-encrypted upload, which sends chunks only when it is asked for them. */
  interface ChunkSupplier {
    /** Has the enclave build the request, sends it, and waits for the chunks. */
    void obtain(Supplier<PrepareWindowResult> question);
  }

  /** A window's milestones. The next window waits for each of them in turn. */
  record Progress(CompletableFuture<Boolean> hasPage, CompletableFuture<Boolean> isCommitted) {
    static Progress complete() {
      return new Progress(
          CompletableFuture.completedFuture(true), CompletableFuture.completedFuture(true));
    }

    void fail(RuntimeException cause) {
      hasPage.completeExceptionally(cause);
      isCommitted.completeExceptionally(cause);
    }
  }

  final long number;
  final int bytes;
  final Optional<ChunkSupplier> supplier;
  final Progress previous;
  final Progress progress = new Progress(new CompletableFuture<>(), new CompletableFuture<>());

  List<Receipt> receipts = List.of();

  /** Only a window's first attempt has deltas. */
  UploadParents.Deltas deltas = UploadParents.Deltas.NONE;

  /** The oldest generation in which one of the window's chunks was given its address. */
  long generation = SegmentSender.NO_GENERATION;

  PendingWindow(long number, int bytes, Optional<ChunkSupplier> supplier, Progress previous) {
    this.number = number;
    this.bytes = bytes;
    this.supplier = supplier;
    this.previous = previous;
  }
}
