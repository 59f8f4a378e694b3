package dev.hapax.cli.invocation;

import dev.hapax.cli.output.ExitCode;
import dev.hapax.cli.output.Failure;
import dev.hapax.cli.output.Output;
import java.io.IOException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;

/** Works on many items, a few at a time. One item's failure is reported and the rest go on. */
public final class Workers {
  public interface Work<T> {
    void on(T item) throws IOException;
  }

  private final Output output;
  private final int count;
  private volatile boolean hasFatalFailure;
  private boolean hasGivenUp;

  public Workers(Output output, int count) {
    if (count < 1 || count > 64) {
      throw Failure.usage("--jobs is from 1 to 64");
    }
    this.output = output;
    this.count = count;
  }

  /** Takes items only as fast as they are done, and names the item in each failure. */
  public <T> void forEach(Stream<T> items, Work<T> work) {
    var free = new Semaphore(count);
    try (ExecutorService threads = Executors.newFixedThreadPool(count)) {
      for (var rest = items.iterator(); rest.hasNext(); ) {
        T item = rest.next();
        free.acquireUninterruptibly();
        if (hasFatalFailure) {
          if (!hasGivenUp) {
            output.warn("gave up on the rest");
          }
          hasGivenUp = true;
          return;
        }
        threads.execute(() -> {
          try {
            work.on(item);
          } catch (IOException | RuntimeException | Error e) {
            report(Failure.of(e).about(item.toString()));
          } finally {
            free.release();
          }
        });
      }
    }
  }

  private void report(Failure failure) {
    output.fail(failure);
    // Every further item would sit through all its retries, or be refused in the same way.
    if (failure.code() == ExitCode.UNAVAILABLE || failure.code() == ExitCode.UNTRUSTED) {
      hasFatalFailure = true;
    }
  }
}
