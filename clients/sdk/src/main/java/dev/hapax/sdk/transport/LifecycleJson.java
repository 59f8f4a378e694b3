package dev.hapax.sdk.transport;

import dev.hapax.sdk.Lifecycle;
import dev.hapax.sdk.LifecycleRule;
import java.util.LinkedHashMap;
import java.util.Map;

/** Lifecycle rules as the REST API writes them. */
public final class LifecycleJson {
  private LifecycleJson() {}

  public static Lifecycle parse(Json json) {
    return new Lifecycle(
        json.list("rules").stream().map(LifecycleJson::rule).toList(),
        json.get("s3TransitionMinimumVaries").isTrue());
  }

  public static Map<String, Object> fieldsOf(Lifecycle lifecycle) {
    return Map.of(
        "rules",
        lifecycle.rules().stream().map(LifecycleJson::fieldsOf).toList(),
        "s3TransitionMinimumVaries",
        lifecycle.s3TransitionMinimumVaries());
  }

  public static Map<String, Object> fieldsOf(LifecycleRule rule) {
    LifecycleRule.Filter filter = rule.filter();
    LifecycleRule.Actions actions = rule.actions();
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("id", rule.id());
    fields.put("enabled", rule.enabled());
    fields.put("prefix", filter.prefix());
    fields.put(
        "tags",
        filter.tags().entrySet().stream()
            .map(it -> Map.of("key", it.getKey(), "value", it.getValue()))
            .toList());
    fields.put("largerThan", filter.largerThan());
    fields.put("smallerThan", filter.smallerThan());
    fields.put("s3Form", filter.s3Form());
    fields.put("expireDays", actions.expireDays());
    fields.put("expireOn", actions.expireOn());
    fields.put("expireMarkers", actions.expireMarkers());
    fields.put("noncurrentDays", actions.noncurrentDays());
    fields.put("keepNoncurrent", actions.keepNoncurrent());
    fields.put("abortUploadDays", actions.abortUploadDays());
    return fields;
  }

  private static LifecycleRule rule(Json json) {
    Map<String, String> tags = new LinkedHashMap<>();
    json.list("tags").forEach(tag -> tags.put(tag.get("key").text(), tag.get("value").text()));
    return new LifecycleRule(
        json.get("id").text(),
        json.get("enabled").isTrue(),
        new LifecycleRule.Filter(
            json.optional("prefix").map(Json::text),
            tags,
            json.optional("largerThan").map(Json::number),
            json.optional("smallerThan").map(Json::number),
            json.get("s3Form").constant(LifecycleRule.S3Form.class)),
        new LifecycleRule.Actions(
            json.optional("expireDays").map(Json::smallNumber),
            json.optional("expireOn").map(Json::date),
            json.optional("expireMarkers").map(Json::isTrue),
            json.optional("noncurrentDays").map(Json::smallNumber),
            json.optional("keepNoncurrent").map(Json::smallNumber),
            json.optional("abortUploadDays").map(Json::smallNumber)));
  }
}
