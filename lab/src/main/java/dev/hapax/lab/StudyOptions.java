package dev.hapax.lab;

import dev.hapax.lab.scheme.ServerSettings;
import dev.hapax.lab.study.Family;
import dev.hapax.lab.study.Settings;
import dev.hapax.lab.study.Study;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.PrivacySettings;
import dev.hapax.protocol.Refusal;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** The options that say what to measure. */
final class StudyOptions {
  private static final String LINKING = "linking";
  private static final int SERVER_WINDOW = 2048;
  private static final int SERVER_SHARDS = 4;

  /** The tables of one shard must fit in an array. */
  private static final int MAX_COUNTERS = 1 << 26;

  @Option(
      names = "--only",
      split = ",",
      paramLabel = "ROW",
      description =
          "Any of convergent, random, minhash, exact, no-top-k, dummies, epoch, estimated,"
              + " epoch-exact, tuned and linking.")
  List<String> only = new ArrayList<>();

  @Option(
      names = "--budget",
      paramLabel = "FACTOR",
      description = "The space to recommend for, as a multiple of exact's (${DEFAULT-VALUE}).")
  double budget = 1.1;

  @Option(
      names = "--window",
      paramLabel = "N",
      description = "Chunks that are offered together (" + SERVER_WINDOW + "; 1 with --zipf).")
  Optional<Integer> window = Optional.empty();

  @Option(
      names = "--shards",
      paramLabel = "N",
      description = "As the server's (" + SERVER_SHARDS + "; 1 with --zipf).")
  Optional<Integer> shardCount = Optional.empty();

  @Option(names = "--top-k", paramLabel = "N", description = "As the server's (${DEFAULT-VALUE}).")
  int topK = 512 * 1024;

  @Option(
      names = "--thresholds",
      split = ",",
      paramLabel = "T",
      defaultValue = "2,5,15",
      description = "For estimated and epoch-exact (${DEFAULT-VALUE}).")
  List<Integer> thresholds = new ArrayList<>();

  @Option(
      names = "--blowups",
      split = ",",
      paramLabel = "B",
      defaultValue = "1.05,1.1,1.15,1.2",
      description = "For tuned (${DEFAULT-VALUE}).")
  List<Double> blowups = new ArrayList<>();

  @Option(
      names = "--epoch-chunks",
      split = ",",
      paramLabel = "N",
      description =
          "For epoch (" + PrivacySettings.DEFAULT_EPOCH_LENGTH + " and a quarter of the input).")
  List<Long> epochChunks = new ArrayList<>();

  @Option(
      names = "--dummy-percent",
      paramLabel = "N",
      description = "For the row with dummy look-ups (${DEFAULT-VALUE}).")
  int dummyPercent = 100;

  @Option(
      names = "--sketch-width",
      paramLabel = "N",
      description = "For estimated and tuned, over all shards (${DEFAULT-VALUE}).")
  int sketchWidth = PrivacySettings.DEFAULT_COUNTERS;

  @Option(
      names = "--table-entries",
      paramLabel = "N",
      description = "For epoch-exact, over all shards (${DEFAULT-VALUE}).")
  int tableEntries = PrivacySettings.DEFAULT_COUNTERS;

  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "The same seed gives the same result (${DEFAULT-VALUE}).")
  long seed = 1;

  /** TED has no windows or shards, so its workload gets none unless asked. */
  Settings settings(boolean isZipf) {
    int chunks = window.orElse(isZipf ? 1 : SERVER_WINDOW);
    int shards = shardCount.orElse(isZipf ? 1 : SERVER_SHARDS);
    within("--window", chunks, 1, Integer.MAX_VALUE);
    within("--shards", shards, 1, Limits.SLOTS);
    within("--top-k", topK, 0, Limits.MAX_TOP_K);
    within("--sketch-width", sketchWidth, 1, MAX_COUNTERS);
    within("--table-entries", tableEntries, 1, MAX_COUNTERS);
    Refusal.require(budget >= 1 && budget <= 1000, "--budget must be from 1 to 1000, such as 1.1");
    var settings =
        new Settings(
            seed,
            new ServerSettings(chunks, shards, topK),
            families(),
            only.isEmpty() || only.contains(LINKING),
            thresholds,
            blowups,
            epochChunks,
            dummyPercent,
            sketchWidth,
            tableEntries,
            budget);
    Study.check(settings);
    return settings;
  }

  private Set<Family> families() {
    List<String> known =
        Stream.concat(Stream.of(Family.values()).map(Family::id), Stream.of(LINKING)).toList();
    for (String name : only) {
      Refusal.require(
          known.contains(name),
          "--only has no row '" + name + "'; choose from " + String.join(", ", known));
    }
    Set<Family> families = EnumSet.allOf(Family.class);
    families.removeIf(family -> !only.isEmpty() && !only.contains(family.id()));
    return families;
  }

  private static void within(String option, int value, int least, int most) {
    Refusal.require(
        value >= least && value <= most, option + " must be from " + least + " to " + most);
  }
}
