package dev.hapax.ingest.front.rest.admin;

import dev.hapax.http.JsonObject;
import dev.hapax.protocol.Enums;
import dev.hapax.protocol.Privacies;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.keys.Privacy;
import java.util.LinkedHashMap;
import java.util.Map;

/** A zone's privacy policy as JSON. */
final class Policies {
  private Policies() {}

  static Privacy read(JsonObject json, int shards) {
    return policy(json, shards).toBuilder()
        .setDummyPercent(whole(json, "dummyPercent", 0, Privacies.MAX_DUMMY_PERCENT, 0))
        .setAlwaysWrite(json.flag("alwaysWrite").orElse(false))
        .setTrustedTenants(json.flag("trustedTenants").orElse(false))
        .build();
  }

  static Map<String, Object> write(Privacy privacy, boolean crossTenantClaims) {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("policy", Enums.dashed(privacy.getPolicyCase()));
    switch (privacy.getPolicyCase()) {
      case EXACT -> {
        json.put("rotateLookups", privacy.getExact().getLookups());
        json.put("rotateFactor", privacy.getExact().getFactor());
      }
      case EPOCH -> {
        json.put("epochChunks", privacy.getEpoch().getChunks());
        json.put("epochSeconds", privacy.getEpoch().getSeconds());
      }
      case ESTIMATED -> {
        json.put("threshold", privacy.getEstimated().getThreshold());
        json.put("sketchWidth", privacy.getEstimated().getSketchWidth());
      }
      case EPOCH_EXACT -> {
        json.put("threshold", privacy.getEpochExact().getThreshold());
        json.put("tableEntries", privacy.getEpochExact().getTableEntries());
      }
      case TUNED -> {
        json.put("blowup", privacy.getTuned().getBlowup());
        json.put("sketchWidth", privacy.getTuned().getSketchWidth());
      }
      case POLICY_NOT_SET -> {}
    }
    json.put("dummyPercent", privacy.getDummyPercent());
    json.put("alwaysWrite", privacy.getAlwaysWrite());
    json.put("trustedTenants", privacy.getTrustedTenants() || crossTenantClaims);
    return json;
  }

  private static Privacy policy(JsonObject json, int shards) {
    return switch (json.text("policy")
        .orElseThrow(() -> Refusal.invalid("privacy needs a policy"))) {
      case "exact" -> {
        allow(json, "rotateLookups", "rotateFactor");
        yield Privacies.exact(
            json.number("rotateLookups", 0, Long.MAX_VALUE).orElse(Privacies.DEFAULT_EPOCH_LENGTH),
            whole(
                json,
                "rotateFactor",
                0,
                Privacies.MAX_ROTATE_FACTOR,
                Privacies.DEFAULT_ROTATE_FACTOR));
      }
      case "epoch" -> {
        allow(json, "epochChunks", "epochSeconds");
        yield Privacies.epoch(
            json.number("epochChunks", 1, Long.MAX_VALUE).orElse(Privacies.DEFAULT_EPOCH_LENGTH),
            json.number("epochSeconds", 1, Privacies.MAX_EPOCH_SECONDS)
                .orElse(Privacies.DEFAULT_EPOCH_SECONDS));
      }
      case "estimated" -> {
        allow(json, "threshold", "sketchWidth");
        yield Privacies.estimated(threshold(json), counters(json, "sketchWidth", shards));
      }
      case "epoch-exact" -> {
        allow(json, "threshold", "tableEntries");
        yield Privacies.epochExact(threshold(json), counters(json, "tableEntries", shards));
      }
      case "tuned" -> {
        allow(json, "blowup", "sketchWidth");
        yield Privacies.tuned(
            json.decimal("blowup", 1, Privacies.MAX_BLOWUP).orElse(Privacies.DEFAULT_BLOWUP),
            counters(json, "sketchWidth", shards));
      }
      default ->
          throw Refusal.invalid("policy must be exact, epoch, estimated, epoch-exact or tuned");
    };
  }

  private static void allow(JsonObject json, String setting, String another) {
    json.withOnly("policy", setting, another, "dummyPercent", "alwaysWrite", "trustedTenants");
  }

  private static int threshold(JsonObject json) {
    return whole(json, "threshold", 1, Privacies.MAX_THRESHOLD, Privacies.DEFAULT_THRESHOLD);
  }

  private static int counters(JsonObject json, String field, int shards) {
    return whole(
        json, field, 1, Privacies.MAX_COUNTERS_PER_SHARD * shards, Privacies.DEFAULT_COUNTERS);
  }

  private static int whole(JsonObject json, String field, int least, int most, int otherwise) {
    return json.number(field, least, most).map(Math::toIntExact).orElse(otherwise);
  }
}
