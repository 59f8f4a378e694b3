package dev.hapax.host;

import java.time.Duration;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The components that a process has started. They stop in reverse order, though a kill is safe too.
 */
public final class Components implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Components.class);

  private final Deque<AutoCloseable> running = new ConcurrentLinkedDeque<>();

  public <T extends AutoCloseable> T add(T part) {
    running.push(part);
    return part;
  }

  /** Runs the step until this is closed, with a pause after each run. */
  public void repeat(Duration pause, Runnable step) {
    ScheduledExecutorService timer =
        Executors.newSingleThreadScheduledExecutor(Thread.ofVirtual().factory());
    var _ =
        timer.scheduleWithFixedDelay(
            () -> {
              try {
                step.run();
              } catch (RuntimeException e) {
                LOG.error("A periodic step failed", e);
              }
            },
            0,
            pause.toMillis(),
            TimeUnit.MILLISECONDS);
    running.push(timer::shutdownNow);
  }

  @Override
  public void close() {
    for (AutoCloseable part = running.poll(); part != null; part = running.poll()) {
      try {
        part.close();
      } catch (Exception e) {
        LOG.warn("{} did not stop cleanly", part.getClass().getSimpleName(), e);
      }
    }
  }
}
