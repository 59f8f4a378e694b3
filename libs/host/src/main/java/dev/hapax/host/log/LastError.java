package dev.hapax.host.log;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.IThrowableProxy;
import ch.qos.logback.core.UnsynchronizedAppenderBase;

/**
 * Remembers the last errors that were logged. Kafka ends the process without passing on a cause,
 * and the log's own file may be on the disk that has failed.
 */
public final class LastError extends UnsynchronizedAppenderBase<ILoggingEvent> {
  private volatile String message = "it gave no reason";
  private volatile String cause = "";

  LastError() {}

  /** The last message, and the root cause of the last error that had one. */
  public String describe() {
    return (message + cause).replaceAll("\\p{Cntrl}", "?");
  }

  @Override
  protected void append(ILoggingEvent event) {
    if (event.getLevel() != Level.ERROR) {
      return;
    }
    message = event.getFormattedMessage();
    for (IThrowableProxy it = event.getThrowableProxy(); it != null; it = it.getCause()) {
      cause = " (" + it.getClassName() + ": " + it.getMessage() + ")";
    }
  }
}
