package dev.hapax.lab.study;

import dev.hapax.protocol.PrivacySettings;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The server policy with the least divergence within the budget.
 *
 * @param policy the name of its row, if any row qualifies
 * @param reasons sentences, with the caveats last
 */
public record Recommendation(
    @Nullable String policy, List<String> reasons, @Nullable String command) {
  /** A smaller gain is not worth any space. */
  private static final double SAME_BITS = 0.01;

  static Recommendation choose(List<Row> rows, Settings settings, boolean fitsInTopK) {
    List<Row> affordable =
        rows.stream()
            .filter(row -> !row.family().isBaseline() && row.byteBlowup() <= settings.budget())
            .toList();
    Row best = best(affordable).orElse(null);
    if (best == null) {
      return new Recommendation(
          null,
          List.of(
              "No server policy that was measured stays within the budget. Measure exact, which"
                  + " always does, or raise --budget."),
          null);
    }
    List<String> reasons = new ArrayList<>();
    reasons.add(
        "Among the server's policies that were measured and fit the budget, it takes the least"
            + " space of those within %s bits of the least divergence: %s."
                .formatted(SAME_BITS, figures(best)));
    if (best.family() == Family.EXACT && fitsInTopK) {
      reasons.add(
          "It hides every repeat only because the whole input fits in top-k. A zone that outgrows"
              + " top-k shows the rest: measure that with a smaller --top-k.");
      best(affordable.stream().filter(row -> row.family() != Family.EXACT).toList())
          .ifPresent(it ->
              reasons.add(
                  "Without top-k the choice would be %s (%s), with %s."
                      .formatted(it.name(), it.zoneOptions(), figures(it))));
    }
    assumption(best.family(), settings).ifPresent(reasons::add);
    return new Recommendation(
        best.name(), reasons, "hapax admin zone create NAME " + best.zoneOptions());
  }

  /** Among equal rows this picks the first, which is the simpler policy. */
  private static Optional<Row> best(List<Row> rows) {
    double least = rows.stream().mapToDouble(Row::divergence).min().orElse(0);
    return rows.stream()
        .filter(row -> row.divergence() <= least + SAME_BITS)
        .min(Comparator.comparingLong(Row::storedBytes));
  }

  /** Describes a setting that the measurement assumed and the recommended command does not set. */
  private static Optional<String> assumption(Family family, Settings settings) {
    return switch (family) {
      case EXACT ->
          Optional.of(
              "It assumes that hapax serve --top-k %s has no other exact zone to serve."
                  .formatted(settings.server().topK()));
      case NO_TOP_K, DUMMIES -> Optional.of("It was measured as under hapax serve --top-k 0.");
      case ESTIMATED, TUNED -> counters("a sketch width", settings.sketchWidth());
      case EPOCH_EXACT -> counters("a table size", settings.tableEntries());
      case CONVERGENT, RANDOM, MINHASH, EPOCH -> Optional.empty();
    };
  }

  private static Optional<String> counters(String what, int measured) {
    return measured == PrivacySettings.DEFAULT_COUNTERS
        ? Optional.empty()
        : Optional.of(
            "It was measured with %s of %s. A zone's default is %s, and its limit %s a shard."
                .formatted(
                    what,
                    measured,
                    PrivacySettings.DEFAULT_COUNTERS,
                    PrivacySettings.MAX_COUNTERS_PER_SHARD));
  }

  private static String figures(Row row) {
    return String.format(
        Locale.ROOT, "%.3f bits at %.3f times exact's space", row.divergence(), row.byteBlowup());
  }
}
