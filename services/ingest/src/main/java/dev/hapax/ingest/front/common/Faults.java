package dev.hapax.ingest.front.common;

import dev.hapax.protocol.Refusal;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs the failed requests that are the server's doing, and not the client's. */
public final class Faults {
  private static final Logger LOG = LoggerFactory.getLogger(Faults.class);

  private Faults() {}

  public static void log(String route, RuntimeException failure) {
    if (!(failure instanceof Refusal refusal)) {
      LOG.error("{} failed", route, failure);
    } else if (refusal.isFault()) {
      LOG.warn("{} failed: {}", route, refusal.getMessage());
    }
  }
}
