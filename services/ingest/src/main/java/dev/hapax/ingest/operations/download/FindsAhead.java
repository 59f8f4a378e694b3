package dev.hapax.ingest.operations.download;

import dev.hapax.ingest.operations.limits.TransferLimits;
import dev.hapax.messaging.Background;
import dev.hapax.messaging.CommandSender;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.catalog.CatalogResult;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/**
 * Step 1 of many reads. A few queries run side by side, and so share their wait for the end of the
 * log. A staged object's record holds its content, so their number follows the free memory.
 */
public final class FindsAhead implements AutoCloseable {
  private static final int MAX_AT_ONCE = 8;

  private final Iterator<Supplier<CatalogResult>> waiting;
  private final Deque<Future<CatalogResult>> running = new ArrayDeque<>();
  private final Semaphore memory;
  private final int atOnce;

  FindsAhead(List<Supplier<CatalogResult>> finds, TransferLimits limits) {
    waiting = finds.iterator();
    memory = limits.downloadBytes();
    atOnce =
        limits.hasMuchDownloadMemory() && memory.tryAcquire(bytesFor(MAX_AT_ONCE))
            ? MAX_AT_ONCE
            : 1;
  }

  /** Returns the next result in order, or throws its refusal. */
  public CatalogResult next() {
    while (running.size() < atOnce && waiting.hasNext()) {
      running.add(Background.call(waiting.next()::get));
    }
    return CommandSender.reply(running.remove());
  }

  /** The first record needs no reservation, as in any read. */
  private static int bytesFor(int records) {
    return (records - 1) * Limits.SMALL_BYTES;
  }

  @Override
  public void close() {
    memory.release(bytesFor(atOnce));
  }
}
