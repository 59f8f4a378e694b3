package dev.hapax.host.log;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.IThrowableProxy;
import ch.qos.logback.core.UnsynchronizedAppenderBase;
import java.util.LinkedHashMap;
import java.util.SequencedMap;

/**
 * Remembers the last errors that were logged. Kafka ends the process without passing on a cause,
 * and the log's own file may be on the disk that has failed.
 */
public final class LastError extends UnsynchronizedAppenderBase<ILoggingEvent> {
  private static final int MAX_CAUSES = 5;

  private String message = "it gave no reason";

  /**
   * The last root cause of each exception class, so that follow-on errors cannot hide the first.
   */
  private final SequencedMap<String, String> causes = new LinkedHashMap<>();

  LastError() {}

  /** Returns the last message, and the root causes of the last errors. */
  public synchronized String describe() {
    String known = causes.isEmpty() ? "" : " (" + String.join("; ", causes.values()) + ")";
    return (message + known).replaceAll("\\p{Cntrl}", "?");
  }

  @Override
  protected void append(ILoggingEvent event) {
    if (event.getLevel() == Level.ERROR) {
      remember(event);
    }
  }

  private synchronized void remember(ILoggingEvent event) {
    message = event.getFormattedMessage();
    for (IThrowableProxy it = event.getThrowableProxy(); it != null; it = it.getCause()) {
      if (it.getCause() == null) {
        causes.putLast(it.getClassName(), it.getClassName() + ": " + it.getMessage());
      }
    }
    if (causes.size() > MAX_CAUSES) {
      causes.pollFirstEntry();
    }
  }
}
