package dev.hapax.lab.study;

import dev.hapax.lab.scheme.Baseline;
import dev.hapax.lab.scheme.Scheme;
import dev.hapax.lab.scheme.ServerSettings;
import dev.hapax.lab.scheme.Zone;
import dev.hapax.lab.workload.Chunks;
import dev.hapax.protocol.PrivacySettings;
import dev.hapax.protocol.keys.Privacy;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * One scheme with its parameters, ready to be measured.
 *
 * @param zoneOptions what {@code hapax admin zone create} takes for it; empty for a baseline
 */
record Candidate(
    Family family, String parameter, String zoneOptions, Function<Chunks, Scheme> start) {
  /** The short epoch ends about this many times in the workload. */
  private static final int SHORT_EPOCHS = 4;

  /** Refuses a parameter that the server would refuse. */
  static List<Candidate> all(Settings settings, long workloadLength) {
    return Stream.of(Family.values())
        .filter(settings.families()::contains)
        .flatMap(family -> of(family, settings, workloadLength))
        .toList();
  }

  String name() {
    return Row.name(family, parameter);
  }

  private static Stream<Candidate> of(Family family, Settings settings, long workloadLength) {
    int dummies = settings.dummyPercent();
    return switch (family) {
      case CONVERGENT -> Stream.of(new Candidate(family, "", "", Baseline::convergent));
      case RANDOM -> Stream.of(new Candidate(family, "", "", Baseline::randomKeys));
      case MINHASH -> Stream.of(new Candidate(family, "", "", Baseline::minHash));
      case EXACT, NO_TOP_K ->
          Stream.of(zone(family, "", "exact", PrivacySettings.exact(), settings));
      case DUMMIES ->
          Stream.of(
              zone(
                  family,
                  dummies + "%",
                  "exact --dummy-percent " + dummies,
                  PrivacySettings.exact().toBuilder().setDummyPercent(dummies).build(),
                  settings));
      case EPOCH ->
          epochLengths(settings, workloadLength)
              .map(chunks ->
                  zone(
                      family,
                      "n=" + chunks,
                      "epoch --epoch-chunks " + chunks,
                      PrivacySettings.epoch(chunks, PrivacySettings.DEFAULT_EPOCH_SECONDS),
                      settings));
      case ESTIMATED, EPOCH_EXACT ->
          settings.thresholds().stream()
              .map(t ->
                  zone(
                      family,
                      "t=" + t,
                      family.id() + " --threshold " + t,
                      family == Family.ESTIMATED
                          ? PrivacySettings.estimated(t, settings.sketchWidth())
                          : PrivacySettings.epochExact(t, settings.tableEntries()),
                      settings));
      case TUNED ->
          settings.blowups().stream()
              .map(b ->
                  zone(
                      family,
                      "b=" + b,
                      "tuned --blowup " + b,
                      PrivacySettings.tuned(b, settings.sketchWidth()),
                      settings));
    };
  }

  private static Stream<Long> epochLengths(Settings settings, long workloadLength) {
    return settings.epochChunks().isEmpty()
        ? Stream.of(
            PrivacySettings.DEFAULT_EPOCH_LENGTH, Math.ceilDiv(workloadLength, SHORT_EPOCHS))
        : settings.epochChunks().stream();
  }

  private static Candidate zone(
      Family family, String parameter, String policy, Privacy asked, Settings settings) {
    Privacy privacy = PrivacySettings.checked(asked);
    ServerSettings server =
        family == Family.EXACT ? settings.server() : settings.server().withoutTopK();
    return new Candidate(
        family,
        parameter,
        "--policy " + policy,
        chunks -> new Zone(chunks, server, privacy, settings.seed()));
  }
}
