package dev.hapax.messaging.internals;

import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;
import org.rocksdb.Status;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Remembers that a partition's store is damaged, from when any thread finds that out until the
 * store is wiped.
 */
final class StoreHealth {
  private static final Logger LOG = LoggerFactory.getLogger(StoreHealth.class);

  /** A query that meets this is asked again, like one for a partition that has moved. */
  static final class Damaged extends InvalidStateStoreException {
    private static final long serialVersionUID = 1;

    private Damaged(String store) {
      super("the local state of " + store + " is damaged");
    }
  }

  private final String store;
  private final AtomicBoolean damaged = new AtomicBoolean();

  StoreHealth(String service, int partition) {
    store = service + " partition " + partition;
  }

  Damaged report(String symptom) {
    if (!damaged.getAndSet(true)) {
      LOG.warn("The local state of {} is unusable and is rebuilt from Kafka: {}", store, symptom);
    }
    return new Damaged(store);
  }

  /** Reports the failure if the files are to blame. Returns what to throw. */
  RuntimeException diagnose(RuntimeException failure) {
    RocksDBException cause = causeOf(failure, RocksDBException.class);
    return cause == null || isDiskFull(cause) ? failure : report(cause.toString());
  }

  boolean isDamaged() {
    return damaged.get();
  }

  void requireUndamaged() {
    if (isDamaged()) {
      throw new Damaged(store);
    }
  }

  void wiped() {
    damaged.set(false);
  }

  private static boolean isDiskFull(RocksDBException failure) {
    Status status = failure.getStatus();
    return status != null && status.getSubCode() == Status.SubCode.NoSpace;
  }

  static <T> @Nullable T causeOf(Throwable failure, Class<T> type) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (type.isInstance(cause)) {
        return type.cast(cause);
      }
    }
    return null;
  }
}
