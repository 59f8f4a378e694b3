package dev.hapax.standalone;

import dev.hapax.ingest.admin.UpkeepSettings;
import dev.hapax.ingest.collection.Collector;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import java.time.Duration;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags of {@code serve} for collection, scrubs, checkpoints and the disk's reserve. */
final class UpkeepFlags {
  private static final Pattern DURATION = Pattern.compile("(\\d{1,6})([smhd])");
  private static final Pattern SIZE = Pattern.compile("(?i)(\\d{1,6})([kmgt])(?:i?b)?");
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
    long bytesPerSecond = size(rate, "--gc-rate");
    Refusal.require(
        bytesPerSecond == 0 || bytesPerSecond >= 64 << 10, "--gc-rate is 0 or at least 64K");
    return new UpkeepSettings(
        duration(checkpointEvery, "--checkpoint-every"),
        duration(gcEvery, "--gc-every"),
        duration(scrubEvery, "--scrub-every"),
        new Collector.Policy(
            duration(grace, "--gc-grace"), ABANDONED_AFTER, MAX_GARBAGE_PERCENT, bytesPerSecond));
  }

  int surveySlots() {
    long bytes = size(memory, "--gc-memory");
    Refusal.require(
        bytes >= 64 << 10 && bytes <= 128 << 20, "--gc-memory must be from 64K to 128M");
    return (int) (bytes / Limits.SURVEY_SLOT_BYTES);
  }

  OptionalLong reserve() {
    return reserve == null ? OptionalLong.empty() : OptionalLong.of(size(reserve, "--reserve"));
  }

  private static Duration duration(String text, String flag) {
    if (text.equals("0")) {
      return Duration.ZERO;
    }
    Matcher parts = DURATION.matcher(text);
    Refusal.require(
        parts.matches(), flag + " takes a number and one of s, m, h and d, such as 12h; or 0");
    long[] seconds = {1, 60, 3600, 86_400};
    return Duration.ofSeconds(
        Long.parseLong(parts.group(1)) * seconds["smhd".indexOf(parts.group(2))]);
  }

  private static long size(String text, String flag) {
    if (text.equals("0")) {
      return 0;
    }
    Matcher parts = SIZE.matcher(text);
    Refusal.require(
        parts.matches(), flag + " takes a number and one of K, M, G and T, such as 512M; or 0");
    return Long.parseLong(parts.group(1))
        << (10 * (1 + "kmgt".indexOf(parts.group(2).toLowerCase(Locale.ROOT))));
  }
}
