package dev.hapax.cli.output;

import dev.hapax.sdk.Content;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;

/** A bar on stderr for the bytes that a command moves, in however many streams. */
public final class Progress {
  private static final long REDRAW_NANOS = 100_000_000;
  private static final int WIDTH = 24;

  private final Output output;
  private final long started = System.nanoTime();
  private long drawn = started;
  private long total;
  private long moved;

  /** A total of zero means that the total is unknown. */
  public Progress(Output output, long total) {
    this.output = output;
    this.total = total;
  }

  public synchronized void setTotal(long bytes) {
    total = bytes;
  }

  /** Removes bytes from the total that turned out not to need moving. */
  public synchronized void skip(long bytes) {
    total -= bytes;
  }

  /** Returns a listener that takes positions in one file. */
  public LongConsumer ofOneFile() {
    var counted = new AtomicLong();
    return output.wantsProgress()
        ? position -> advance(position - counted.getAndSet(position))
        : _ -> {};
  }

  public Content watch(Content content) {
    var counted = new AtomicLong();
    return Content.of(
        () -> {
          // Another attempt starts from the beginning.
          advance(-counted.getAndSet(0));
          return watch(content.open(), counted);
        },
        content.size());
  }

  public InputStream watch(InputStream stream) {
    return watch(stream, new AtomicLong());
  }

  private InputStream watch(InputStream stream, AtomicLong counted) {
    if (!output.wantsProgress()) {
      return stream;
    }
    return new FilterInputStream(stream) {
      @Override
      public int read(byte[] buffer, int offset, int length) throws IOException {
        int read = super.read(buffer, offset, length);
        counted.addAndGet(Math.max(read, 0));
        advance(Math.max(read, 0));
        return read;
      }
    };
  }

  public synchronized void advance(long bytes) {
    moved += bytes;
    long now = System.nanoTime();
    if (bytes > 0 && now - drawn >= REDRAW_NANOS) {
      drawn = now;
      output.showBar(
          bar(moved, total) + "  " + Text.size((long) (moved * 1e9 / (now - started))) + "/s");
    }
  }

  private static String bar(long moved, long total) {
    if (total <= 0) {
      return Text.size(moved);
    }
    int filled = (int) (WIDTH * Math.min(1, (double) moved / total));
    return "["
        + "#".repeat(filled)
        + "-".repeat(WIDTH - filled)
        + "] "
        + Text.size(moved)
        + " of "
        + Text.size(total);
  }
}
