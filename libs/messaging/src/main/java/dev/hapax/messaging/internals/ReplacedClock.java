package dev.hapax.messaging.internals;

import org.apache.kafka.common.utils.Time;

/** Marks this module's {@code SystemTime}, which must be in Kafka's package to replace Kafka's. */
public interface ReplacedClock {
  static void requireInUse() {
    if (!(Time.SYSTEM instanceof ReplacedClock)) {
      throw new LinkageError("hapax-messaging must come before kafka-clients on the class path");
    }
  }
}
