package dev.hapax.ingest.front.rest.objects;

import dev.hapax.http.JsonObject;
import dev.hapax.protocol.Enums;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.bucket.ObjectLock;
import dev.hapax.protocol.object.Retention;
import dev.hapax.s3.bucket.SettingOperations;
import dev.hapax.s3.wire.Texts;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A bucket's default retention and a version's own, as JSON. */
final class LockJson {
  record DefaultRetention(String mode, @Nullable Integer days, @Nullable Integer years) {}

  private LockJson() {}

  static @Nullable DefaultRetention describe(ObjectLock lock) {
    if (lock.getMode() == Retention.Mode.NONE) {
      return null;
    }
    return new DefaultRetention(
        Enums.dashed(lock.getMode()),
        lock.getDays() > 0 ? lock.getDays() : null,
        lock.getYears() > 0 ? lock.getYears() : null);
  }

  static ObjectLock defaultRetention(JsonObject json) {
    json.withOnly("mode", "days", "years");
    Optional<Long> days = json.number("days", 1, 365L * SettingOperations.MAX_RETENTION_YEARS);
    Optional<Long> years = json.number("years", 1, SettingOperations.MAX_RETENTION_YEARS);
    Refusal.require(
        days.isPresent() != years.isPresent(), "a default retention has either days or years");
    return ObjectLock.newBuilder()
        .setMode(mode(json.text("mode").orElse("")))
        .setDays(days.orElse(0L).intValue())
        .setYears(years.orElse(0L).intValue())
        .build();
  }

  /** The fields are those that a listing shows. A null retention lifts it. */
  static Retention retention(JsonObject json, long nowMillis) {
    Optional<String> mode = json.text("retention");
    Optional<String> until = json.text("retainUntil");
    if (mode.isEmpty() && until.isEmpty()) {
      return Retention.getDefaultInstance();
    }
    return Retention.newBuilder()
        .setMode(mode(mode.orElse("")))
        .setUntilMillis(
            until
                .flatMap(Texts::millis)
                .filter(it -> it > nowMillis)
                .orElseThrow(() ->
                    Refusal.invalid("a retention must end in the future, at a time in ISO 8601")))
        .build();
  }

  private static Retention.Mode mode(String name) {
    return switch (name) {
      case "governance" -> Retention.Mode.GOVERNANCE;
      case "compliance" -> Retention.Mode.COMPLIANCE;
      default -> throw Refusal.invalid("a retention's mode must be governance or compliance");
    };
  }
}
