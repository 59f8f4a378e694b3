package dev.hapax.ingest;

import dev.hapax.cluster.upkeep.CollectionPolicy;
import dev.hapax.cluster.upkeep.UpkeepSettings;
import dev.hapax.host.Quantities;
import dev.hapax.protocol.Refusal;
import java.time.Duration;
import picocli.CommandLine.Option;

/** The flags for collection, scrubs, lifecycle and checkpoints. */
final class UpkeepFlags {
  private static final Duration ABANDONED_AFTER = Duration.ofDays(7);
  private static final int MAX_GARBAGE_PERCENT = 5;

  @Option(
      names = "--gc-every",
      paramLabel = "TIME",
      description =
          "How often to collect garbage, as 90s, 30m, 12h or 7d; 0 for never (default: ${DEFAULT-VALUE}).")
  private String gcEvery = "1d";

  @Option(
      names = "--gc-grace",
      paramLabel = "TIME",
      description =
          "How long checkpoints, and the deleted data in them, are kept (default: ${DEFAULT-VALUE}).")
  private String grace = "1d";

  @Option(
      names = "--gc-rate",
      paramLabel = "SIZE",
      description =
          "Bytes a second that a cycle or scrub may read and write, as 50M; 0 for no limit (default: ${DEFAULT-VALUE}).")
  private String rate = "0";

  @Option(
      names = "--scrub-every",
      paramLabel = "TIME",
      description = "How often to verify everything; 0 for never (default: ${DEFAULT-VALUE}).")
  private String scrubEvery = "30d";

  @Option(
      names = "--lifecycle-every",
      paramLabel = "TIME",
      description =
          "How often to apply the buckets' lifecycle rules; 0 for never (default: ${DEFAULT-VALUE}).")
  private String lifecycleEvery = "6h";

  @Option(
      names = "--checkpoint-every",
      paramLabel = "TIME",
      description =
          "How often to copy a changed catalog to the blob store; 0 for only in a cycle, and when standalone stops (default: ${DEFAULT-VALUE}).")
  private String checkpointEvery = "15m";

  UpkeepSettings settings() {
    long bytesPerSecond = Quantities.size(rate, "--gc-rate");
    Refusal.require(
        bytesPerSecond == 0 || bytesPerSecond >= 64 << 10, "--gc-rate is 0 or at least 64K");
    return new UpkeepSettings(
        Quantities.duration(checkpointEvery, "--checkpoint-every"),
        Quantities.duration(gcEvery, "--gc-every"),
        Quantities.duration(scrubEvery, "--scrub-every"),
        Quantities.duration(lifecycleEvery, "--lifecycle-every"),
        new CollectionPolicy(
            Quantities.duration(grace, "--gc-grace"),
            ABANDONED_AFTER,
            MAX_GARBAGE_PERCENT,
            bytesPerSecond));
  }
}
