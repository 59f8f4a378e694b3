package dev.hapax.ingest.front.rest.admin;

import dev.hapax.api.ZoneApi;
import dev.hapax.api.json.Json;
import dev.hapax.protocol.Enums;
import dev.hapax.protocol.PrivacySettings;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.keys.Privacy;
import java.util.Optional;
import java.util.Set;

/** Converts a zone's privacy policy between the REST API's form and the stored one. */
final class Policies {
  private Policies() {}

  /** Fills in the defaults, and refuses a setting that belongs to another policy. */
  static Privacy parse(ZoneApi.Privacy asked, int shards) {
    int threshold = asked.threshold().orElse(PrivacySettings.DEFAULT_THRESHOLD);
    int width = counters(asked.sketchWidth(), "sketchWidth", shards);
    Privacy policy =
        switch (asked.policy()) {
          case "exact" ->
              PrivacySettings.exact(
                  asked.rotateLookups().orElse(PrivacySettings.DEFAULT_EPOCH_LENGTH),
                  asked.rotateFactor().orElse(PrivacySettings.DEFAULT_ROTATE_FACTOR));
          case "epoch" ->
              PrivacySettings.epoch(
                  asked.epochChunks().orElse(PrivacySettings.DEFAULT_EPOCH_LENGTH),
                  asked.epochSeconds().orElse(PrivacySettings.DEFAULT_EPOCH_SECONDS));
          case "estimated" -> PrivacySettings.estimated(threshold, width);
          case "epoch-exact" ->
              PrivacySettings.epochExact(
                  threshold, counters(asked.tableEntries(), "tableEntries", shards));
          case "tuned" ->
              PrivacySettings.tuned(asked.blowup().orElse(PrivacySettings.DEFAULT_BLOWUP), width);
          default -> throw new IllegalArgumentException(asked.policy());
        };
    Set<String> known = Json.fieldsOf(describe(policy, false)).keySet();
    for (String name : Json.fieldsOf(asked).keySet()) {
      Refusal.require(known.contains(name), "unknown field " + name + "; known here are " + known);
    }
    return policy.toBuilder()
        .setDummyPercent(asked.dummyPercent().orElse(0))
        .setAlwaysWrite(asked.alwaysWrite().orElse(false))
        .setTrustedTenants(asked.trustedTenants().orElse(false))
        .build();
  }

  static ZoneApi.Privacy describe(Privacy privacy, boolean crossTenantClaims) {
    Optional<Privacy> any = Optional.of(privacy);
    var exact = any.filter(Privacy::hasExact).map(Privacy::getExact);
    var epoch = any.filter(Privacy::hasEpoch).map(Privacy::getEpoch);
    var estimated = any.filter(Privacy::hasEstimated).map(Privacy::getEstimated);
    var epochExact = any.filter(Privacy::hasEpochExact).map(Privacy::getEpochExact);
    var tuned = any.filter(Privacy::hasTuned).map(Privacy::getTuned);
    return new ZoneApi.Privacy(
        Enums.dashed(privacy.getPolicyCase()),
        exact.map(it -> it.getLookups()),
        exact.map(it -> it.getFactor()),
        epoch.map(it -> it.getChunks()),
        epoch.map(it -> it.getSeconds()),
        estimated.map(it -> it.getThreshold()).or(() -> epochExact.map(it -> it.getThreshold())),
        tuned.map(it -> it.getBlowup()),
        estimated
            .map(it -> (long) it.getSketchWidth())
            .or(() -> tuned.map(it -> (long) it.getSketchWidth())),
        epochExact.map(it -> (long) it.getTableEntries()),
        Optional.of(privacy.getDummyPercent()),
        Optional.of(privacy.getAlwaysWrite()),
        Optional.of(privacy.getTrustedTenants() || crossTenantClaims));
  }

  private static int counters(Optional<Long> asked, String field, int shards) {
    long most = (long) PrivacySettings.MAX_COUNTERS_PER_SHARD * shards;
    Refusal.require(asked.orElse(0L) <= most, field + " must be a whole number from 1 to " + most);
    return asked.map(Math::toIntExact).orElse(PrivacySettings.DEFAULT_COUNTERS);
  }
}
