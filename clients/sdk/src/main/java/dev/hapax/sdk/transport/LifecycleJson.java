package dev.hapax.sdk.transport;

import dev.hapax.api.BucketApi;
import dev.hapax.api.json.Json;
import dev.hapax.sdk.LifecycleRule;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** Converts lifecycle rules between the SDK's form and the REST API's. */
public final class LifecycleJson {
  private LifecycleJson() {}

  public static Map<String, ?> fieldsOf(LifecycleRule rule) {
    return Json.fieldsOf(toApi(rule));
  }

  public static BucketApi.LifecycleRule toApi(LifecycleRule rule) {
    LifecycleRule.Filter filter = rule.filter();
    LifecycleRule.Actions actions = rule.actions();
    return new BucketApi.LifecycleRule(
        rule.id(),
        rule.enabled(),
        filter.prefix().orElse(null),
        filter.tags().entrySet().stream()
            .map(it -> new BucketApi.Tag(it.getKey(), it.getValue()))
            .toList(),
        filter.largerThan().orElse(null),
        filter.smallerThan().orElse(null),
        filter.s3Form().toString(),
        actions.expireDays().orElse(null),
        actions.expireOn().orElse(null),
        actions.expireMarkers().orElse(null),
        actions.noncurrentDays().orElse(null),
        actions.keepNoncurrent().orElse(null),
        actions.abortUploadDays().orElse(null));
  }

  public static LifecycleRule fromApi(BucketApi.LifecycleRule rule) {
    Map<String, String> tags = new LinkedHashMap<>();
    rule.tags().forEach(tag -> tags.put(tag.key(), tag.value()));
    return new LifecycleRule(
        rule.id(),
        rule.enabled(),
        new LifecycleRule.Filter(
            Optional.ofNullable(rule.prefix()),
            tags,
            Optional.ofNullable(rule.largerThan()),
            Optional.ofNullable(rule.smallerThan()),
            Json.constant(LifecycleRule.S3Form.class, rule.s3Form())),
        new LifecycleRule.Actions(
            Optional.ofNullable(rule.expireDays()),
            Optional.ofNullable(rule.expireOn()),
            Optional.ofNullable(rule.expireMarkers()),
            Optional.ofNullable(rule.noncurrentDays()),
            Optional.ofNullable(rule.keepNoncurrent()),
            Optional.ofNullable(rule.abortUploadDays())));
  }
}
