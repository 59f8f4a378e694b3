package dev.hapax.sdk.backup.store;

import java.util.Collection;
import java.util.function.Function;
import java.util.stream.Gatherers;
import java.util.stream.Stream;

/** Reads many small objects concurrently. */
final class SmallReads {
  private static final int MAX_SESSIONS = 8;

  /** Opening a session takes about as long as this many reads. */
  private static final int READS_PER_SESSION = 16;

  private SmallReads() {}

  /** The results are in the order of the items. */
  static <T, R> Stream<R> map(Collection<T> items, Function<T, R> read) {
    int sessions = Math.min(items.size() / READS_PER_SESSION, MAX_SESSIONS);
    return sessions < 2
        ? items.stream().map(read)
        : items.stream().gather(Gatherers.mapConcurrent(sessions, read));
  }
}
