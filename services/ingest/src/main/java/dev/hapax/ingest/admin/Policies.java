package dev.hapax.ingest.admin;

import dev.hapax.protocol.Privacies;
import dev.hapax.ingest.http.JsonObject;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.keys.Privacy;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** A zone's privacy policy as JSON. */
final class Policies {
  static final Privacy EXACT =
      Privacy.newBuilder().setExact(Privacy.Exact.getDefaultInstance()).build();

  private static final long DEFAULT_EPOCH_CHUNKS = 4_000_000;
  private static final long DEFAULT_EPOCH_SECONDS = Duration.ofDays(30).toSeconds();

  private Policies() {}

  static Privacy read(JsonObject json) {
    String policy =
        json.text("policy").orElseThrow(() -> Refusal.invalid("privacy needs a policy"));
    return switch (policy) {
      case "exact" -> {
        json.withOnly("policy");
        yield EXACT;
      }
      case "epoch" -> {
        json.withOnly("policy", "epochChunks", "epochSeconds");
        yield Privacy.newBuilder()
            .setEpoch(
                Privacy.Epoch.newBuilder()
                    .setChunks(
                        json.number("epochChunks", 1, Long.MAX_VALUE).orElse(DEFAULT_EPOCH_CHUNKS))
                    .setSeconds(
                        json.number("epochSeconds", 1, Privacies.MAX_EPOCH_SECONDS)
                            .orElse(DEFAULT_EPOCH_SECONDS)))
            .build();
      }
      default -> throw Refusal.invalid("policy must be exact or epoch");
    };
  }

  static Map<String, Object> write(Privacy privacy) {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("policy", privacy.getPolicyCase().name().toLowerCase(Locale.ROOT));
    if (privacy.hasEpoch()) {
      json.put("epochChunks", privacy.getEpoch().getChunks());
      json.put("epochSeconds", privacy.getEpoch().getSeconds());
    }
    return json;
  }
}
