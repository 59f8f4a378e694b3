package dev.hapax.load.run;

import dev.hapax.load.client.Failure;
import dev.hapax.load.client.Ledger;
import dev.hapax.load.client.Store;
import dev.hapax.load.client.StoredObject;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** Verifies every acknowledged object once the traffic has ended. */
final class ReadBack {
  static final String OPERATION = "read back";
  private static final int READERS = 8;

  private ReadBack() {}

  static void all(Ledger acknowledged, Store store, Tally tally) {
    int count = acknowledged.size();
    AtomicInteger next = new AtomicInteger();
    Runnable reader =
        () -> {
          for (int index; (index = next.getAndIncrement()) < count; ) {
            StoredObject object = acknowledged.get(index);
            var problem = tally.measure(OPERATION, () -> store.verify(object));
            if (problem.orElse(null) instanceof Failure failure
                && failure.kind() == Failure.Kind.UNAVAILABLE) {
              next.set(count); // the run has failed, and each of the rest could take as long
            }
          }
        };
    try (ExecutorService readers = Executors.newVirtualThreadPerTaskExecutor()) {
      for (int i = 0; i < READERS; i++) {
        readers.execute(reader);
      }
    }
  }
}
