package dev.hapax.sdk.volume;

/** Detects sequential reads, and prefetches what comes next. It is not thread-safe. */
final class SequentialPrefetcher {
  /** Concurrent requests arrive a little out of order. */
  private static final long SLACK_BLOCKS = 1024;

  private static final long LEAST_STREAK_BLOCKS = 32;

  interface Fetcher {
    void fetch(long first, long end);
  }

  private final long maxBlocks;
  private long next = Long.MIN_VALUE / 2;
  private long streak;
  private long askedTo;

  SequentialPrefetcher(long maxBlocks) {
    this.maxBlocks = maxBlocks;
  }

  void after(long first, long end, long volumeBlocks, Fetcher fetcher) {
    if (Math.abs(first - next) > Math.min(SLACK_BLOCKS, 8 * (end - first))) {
      streak = 0;
      askedTo = end;
      next = end;
      return;
    }
    streak += end - first;
    next = Math.max(next, end);
    long window = Math.min(maxBlocks, 2 * streak);
    askedTo = Math.max(askedTo, next);
    // Steps are large, as the segments at a request's ends are decrypted again for the next.
    long step = Math.min(ReadCache.FETCH_BLOCKS, window / 2);
    while (streak >= LEAST_STREAK_BLOCKS
        && askedTo + step <= next + window
        && askedTo < volumeBlocks) {
      fetcher.fetch(askedTo, Math.min(volumeBlocks, askedTo + step));
      askedTo += step;
    }
  }
}
