package dev.hapax.sdk.backup.create;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.backup.Block;
import dev.hapax.sdk.backup.store.Edit;
import dev.hapax.sdk.backup.store.PackFormat;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Gathers blocks into packs, and stores each in the background once it is full. */
final class PackWriter implements AutoCloseable {
  /** Uploads are few, because each keeps its pack in memory for a retry. */
  private static final int MAX_UPLOADS = 3;

  interface Store {
    void store(ByteString id, byte[] bytes, int length, List<Block> blocks, List<Edit> edits);
  }

  private final PackFormat format;
  private final ByteString run;
  private final Store store;
  private final ExecutorService threads = Executors.newFixedThreadPool(MAX_UPLOADS);
  private final Deque<CompletableFuture<byte[]>> uploads = new ArrayDeque<>();

  private ByteString id = ByteString.EMPTY;
  private byte[] pack = new byte[0];
  private List<Block> blocks = new ArrayList<>();
  private List<Edit> edits = new ArrayList<>();
  private int length;
  private long writtenBytes;

  PackWriter(PackFormat format, ByteString run, Store store) {
    this.format = format;
    this.run = run;
    this.store = store;
  }

  /** {@code earlier} has the ranges of older packs that the block is probably an edit of. */
  Block add(byte[] bytes, int offset, int count, ByteString hash, List<Block> earlier) {
    if (length + format.bytesFor(count) > format.maxBytes) {
      flush();
    }
    if (length == 0) {
      id = PackFormat.newId(run);
      boolean reuses =
          uploads.size() > MAX_UPLOADS || (!uploads.isEmpty() && uploads.getFirst().isDone());
      pack = reuses ? awaitOldest() : new byte[format.maxBytes];
    }
    format.write(pack, length, bytes, offset, count);
    blocks.add(
        Block.newBuilder()
            .setPack(id)
            .setOffset(length + format.bytesBefore())
            .setLength(count)
            .setHash(hash)
            .build());
    earlier.forEach(it -> edits.add(new Edit(length + format.bytesBefore(), count, it)));
    length += format.bytesFor(count);
    return blocks.getLast();
  }

  /** Starts to upload the current pack. */
  void flush() {
    if (length == 0) {
      return;
    }
    ByteString fullId = id;
    byte[] full = pack;
    List<Block> held = blocks;
    List<Edit> edited = edits;
    int padded = format.padded(length);
    Arrays.fill(full, length, padded, (byte) 0);
    uploads.add(
        CompletableFuture.supplyAsync(
            () -> {
              store.store(fullId, full, padded, held, edited);
              return full;
            },
            threads));
    writtenBytes += padded;
    blocks = new ArrayList<>();
    edits = new ArrayList<>();
    length = 0;
  }

  /** Waits until all packs are stored, and returns their total size. */
  long finish() {
    flush();
    while (!uploads.isEmpty()) {
      var _ = awaitOldest();
    }
    return writtenBytes;
  }

  /** Waits for the uploads that have begun, because the next run can use their packs. */
  @Override
  public void close() {
    uploads.forEach(upload -> upload.cancel(false));
    threads.close();
  }

  private byte[] awaitOldest() {
    try {
      return uploads.removeFirst().join();
    } catch (CompletionException e) {
      switch (e.getCause()) {
        case RuntimeException cause -> throw cause;
        case Error cause -> throw cause;
        case null, default -> throw e;
      }
    }
  }
}
