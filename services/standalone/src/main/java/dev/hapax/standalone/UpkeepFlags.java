package dev.hapax.standalone;

import dev.hapax.ingest.admin.UpkeepSettings;
import dev.hapax.ingest.collection.Collector;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import java.time.Duration;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags of {@code serve} for collection, scrubs, checkpoints and the disk's reserve. */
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
      names = "--gc-memory",
      paramLabel = "SIZE",
      description =
          "The enclave's memory for marks, 64K to 128M; with less, a large store takes more rounds (default: ${DEFAULT-VALUE}).")
  private String memory = "32M";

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
          "How often to copy a changed catalog to the blob store; 0 for only at a stop and in a cycle (default: ${DEFAULT-VALUE}).")
  private String checkpointEvery = "15m";

  @Option(
      names = "--reserve",
      paramLabel = "SIZE",
      description =
          "Free disk space that uploads may not use (default: 5%% of the disk, from 64M to 2G).")
  private @Nullable String reserve;

  UpkeepSettings settings() {
    long bytesPerSecond = Quantities.size(rate, "--gc-rate");
    Refusal.require(
        bytesPerSecond == 0 || bytesPerSecond >= 64 << 10, "--gc-rate is 0 or at least 64K");
    return new UpkeepSettings(
        Quantities.duration(checkpointEvery, "--checkpoint-every"),
        Quantities.duration(gcEvery, "--gc-every"),
        Quantities.duration(scrubEvery, "--scrub-every"),
        Quantities.duration(lifecycleEvery, "--lifecycle-every"),
        new Collector.Policy(
            Quantities.duration(grace, "--gc-grace"),
            ABANDONED_AFTER,
            MAX_GARBAGE_PERCENT,
            bytesPerSecond));
  }

  int surveySlots() {
    long bytes = Quantities.size(memory, "--gc-memory");
    Refusal.require(
        bytes >= 64 << 10 && bytes <= 128 << 20, "--gc-memory must be from 64K to 128M");
    return (int) (bytes / Limits.SURVEY_SLOT_BYTES);
  }

  OptionalLong reserve() {
    return reserve == null
        ? OptionalLong.empty()
        : OptionalLong.of(Quantities.size(reserve, "--reserve"));
  }
}
