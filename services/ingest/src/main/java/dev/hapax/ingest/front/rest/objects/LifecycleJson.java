package dev.hapax.ingest.front.rest.objects;

import dev.hapax.http.JsonObject;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.bucket.Lifecycle;
import dev.hapax.protocol.object.Tag;
import dev.hapax.s3.bucket.LifecycleRules;
import dev.hapax.s3.wire.S3Error;
import dev.hapax.s3.wire.Texts;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Lifecycle rules as JSON. It loses nothing of S3's XML, so the proxy can give that back whole. */
final class LifecycleJson {
  record Rules(List<Rule> rules, boolean s3TransitionMinimumVaries) {}

  record TagJson(String key, String value) {}

  record Rule(
      String id,
      boolean enabled,
      @Nullable String prefix,
      List<TagJson> tags,
      @Nullable Long largerThan,
      @Nullable Long smallerThan,
      String s3Form,
      @Nullable Integer expireDays,
      @Nullable String expireOn,
      @Nullable Boolean expireMarkers,
      @Nullable Integer noncurrentDays,
      @Nullable Integer keepNoncurrent,
      @Nullable Integer abortUploadDays) {}

  /** As for S3's XML, whose rules are never larger than their text. */
  private static final int MAX_STORED_BYTES = 512 * 1024;

  private LifecycleJson() {}

  static Rules describe(Lifecycle lifecycle) {
    return new Rules(
        lifecycle.getRulesList().stream().map(LifecycleJson::describe).toList(),
        lifecycle.getTransitionMinimumVaries());
  }

  static Lifecycle parse(JsonObject json) {
    json.withOnly("rules", "s3TransitionMinimumVaries");
    Refusal.require(json.has("rules"), "rules is missing; an empty list removes them all");
    Lifecycle lifecycle =
        Lifecycle.newBuilder()
            .addAllRules(json.objects("rules").stream().map(LifecycleJson::rule).toList())
            .setTransitionMinimumVaries(json.flag("s3TransitionMinimumVaries").orElse(false))
            .build();
    try {
      LifecycleRules.requireValid(lifecycle.getRulesList());
    } catch (S3Error broken) {
      throw Refusal.invalid(broken.getMessage());
    }
    Refusal.require(
        lifecycle.getSerializedSize() <= MAX_STORED_BYTES, "the rules take more than 512 KiB");
    return lifecycle;
  }

  private static Rule describe(Lifecycle.Rule rule) {
    boolean hasPrefix =
        rule.getBarePrefix() || rule.getEmptyPrefix() || !rule.getPrefix().isEmpty();
    return new Rule(
        rule.getId(),
        rule.getEnabled(),
        hasPrefix ? rule.getPrefix() : null,
        rule.getTagsList().stream().map(it -> new TagJson(it.getKey(), it.getValue())).toList(),
        rule.hasLargerThan() ? rule.getLargerThan() : null,
        rule.hasSmallerThan() ? rule.getSmallerThan() : null,
        formOf(rule),
        unlessZero(rule.getDays()),
        rule.hasDateMillis()
            ? LocalDate.ofInstant(Instant.ofEpochMilli(rule.getDateMillis()), ZoneOffset.UTC)
                .toString()
            : null,
        rule.hasLoneMarkers() ? rule.getLoneMarkers() : null,
        unlessZero(rule.getNoncurrentDays()),
        unlessZero(rule.getNoncurrentKept()),
        unlessZero(rule.getUploadDays()));
  }

  private static String formOf(Lifecycle.Rule rule) {
    if (rule.getBarePrefix()) {
      return "prefix";
    }
    return rule.getInsideAnd() ? "and" : "filter";
  }

  private static Lifecycle.Rule rule(JsonObject json) {
    json.withOnly(
        "id",
        "enabled",
        "prefix",
        "tags",
        "largerThan",
        "smallerThan",
        "s3Form",
        "expireDays",
        "expireOn",
        "expireMarkers",
        "noncurrentDays",
        "keepNoncurrent",
        "abortUploadDays");
    String form = json.text("s3Form").orElse("filter");
    Refusal.require(form.matches("filter|and|prefix"), "s3Form must be filter, and or prefix");
    Optional<String> prefix = json.text("prefix");
    Lifecycle.Rule.Builder rule =
        Lifecycle.Rule.newBuilder()
            .setId(json.text("id").orElse(""))
            .setEnabled(json.flag("enabled").orElse(true))
            .setPrefix(prefix.orElse(""))
            .setEmptyPrefix(prefix.filter(String::isEmpty).isPresent())
            .setBarePrefix(form.equals("prefix"))
            .setInsideAnd(form.equals("and"))
            .addAllTags(json.objects("tags").stream().map(LifecycleJson::tag).toList())
            .setDays(count(json, "expireDays"))
            .setNoncurrentDays(count(json, "noncurrentDays"))
            .setNoncurrentKept(count(json, "keepNoncurrent"))
            .setUploadDays(count(json, "abortUploadDays"));
    json.number("largerThan", 0, Long.MAX_VALUE).ifPresent(rule::setLargerThan);
    json.number("smallerThan", 0, Long.MAX_VALUE).ifPresent(rule::setSmallerThan);
    json.text("expireOn").map(LifecycleJson::midnightOf).ifPresent(rule::setDateMillis);
    json.flag("expireMarkers").ifPresent(rule::setLoneMarkers);
    return rule.build();
  }

  private static Tag tag(JsonObject json) {
    json.withOnly("key", "value");
    return Tag.newBuilder()
        .setKey(json.text("key").orElse(""))
        .setValue(json.text("value").orElseThrow(() -> Refusal.invalid("a tag needs a value")))
        .build();
  }

  private static long midnightOf(String date) {
    return Texts.millis(date + "T00:00:00Z")
        .orElseThrow(() -> Refusal.invalid("expireOn must be a date, such as 2030-01-31"));
  }

  /** A stored rule has 0 for an action that it lacks. */
  private static int count(JsonObject json, String field) {
    return json.number(field, 1, Integer.MAX_VALUE).orElse(0L).intValue();
  }

  private static @Nullable Integer unlessZero(int count) {
    return count == 0 ? null : count;
  }
}
