package dev.hapax.cli.proxy;

import dev.hapax.protocol.bucket.Lifecycle;
import dev.hapax.sdk.LifecycleRule;
import java.time.Duration;
import java.time.LocalDate;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** Translates lifecycle rules between the S3 front and the SDK, and loses nothing either way. */
final class LifecycleMapping {
  private static final long DAY_MILLIS = Duration.ofDays(1).toMillis();

  private LifecycleMapping() {}

  static dev.hapax.sdk.Lifecycle toSdk(Lifecycle lifecycle) {
    return new dev.hapax.sdk.Lifecycle(
        lifecycle.getRulesList().stream().map(LifecycleMapping::toSdk).toList(),
        lifecycle.getTransitionMinimumVaries());
  }

  private static LifecycleRule toSdk(Lifecycle.Rule rule) {
    Map<String, String> tags = new LinkedHashMap<>();
    rule.getTagsList().forEach(tag -> tags.put(tag.getKey(), tag.getValue()));
    return new LifecycleRule(
        rule.getId(),
        rule.getEnabled(),
        new LifecycleRule.Filter(
            Optional.of(rule.getPrefix()).filter(it -> !it.isEmpty() || rule.getEmptyPrefix()),
            tags,
            Optional.of(rule.getLargerThan()).filter(_ -> rule.hasLargerThan()),
            Optional.of(rule.getSmallerThan()).filter(_ -> rule.hasSmallerThan()),
            formOf(rule)),
        new LifecycleRule.Actions(
            unlessZero(rule.getDays()),
            Optional.of(LocalDate.ofEpochDay(rule.getDateMillis() / DAY_MILLIS))
                .filter(_ -> rule.hasDateMillis()),
            Optional.of(rule.getLoneMarkers()).filter(_ -> rule.hasLoneMarkers()),
            unlessZero(rule.getNoncurrentDays()),
            unlessZero(rule.getNoncurrentKept()),
            unlessZero(rule.getUploadDays())));
  }

  static Lifecycle fromSdk(dev.hapax.sdk.Lifecycle lifecycle) {
    return Lifecycle.newBuilder()
        .addAllRules(lifecycle.rules().stream().map(LifecycleMapping::fromSdk).toList())
        .setTransitionMinimumVaries(lifecycle.s3TransitionMinimumVaries())
        .build();
  }

  private static Lifecycle.Rule fromSdk(LifecycleRule given) {
    LifecycleRule.Filter filter = given.filter();
    LifecycleRule.Actions actions = given.actions();
    Lifecycle.Rule.Builder rule =
        Lifecycle.Rule.newBuilder()
            .setId(given.id())
            .setEnabled(given.enabled())
            .setBarePrefix(filter.s3Form() == LifecycleRule.S3Form.PREFIX)
            .setInsideAnd(filter.s3Form() == LifecycleRule.S3Form.AND);
    filter.prefix().ifPresent(it -> rule.setPrefix(it).setEmptyPrefix(it.isEmpty()));
    filter.tags().forEach((key, value) -> rule.addTagsBuilder().setKey(key).setValue(value));
    filter.largerThan().ifPresent(rule::setLargerThan);
    filter.smallerThan().ifPresent(rule::setSmallerThan);
    actions.expireDays().ifPresent(rule::setDays);
    actions.expireOn().ifPresent(it -> rule.setDateMillis(it.toEpochDay() * DAY_MILLIS));
    actions.expireMarkers().ifPresent(rule::setLoneMarkers);
    actions.noncurrentDays().ifPresent(rule::setNoncurrentDays);
    actions.keepNoncurrent().ifPresent(rule::setNoncurrentKept);
    actions.abortUploadDays().ifPresent(rule::setUploadDays);
    return rule.build();
  }

  private static LifecycleRule.S3Form formOf(Lifecycle.Rule rule) {
    if (rule.getBarePrefix()) {
      return LifecycleRule.S3Form.PREFIX;
    }
    return rule.getInsideAnd() ? LifecycleRule.S3Form.AND : LifecycleRule.S3Form.FILTER;
  }

  private static Optional<Integer> unlessZero(int count) {
    return Optional.of(count).filter(it -> it > 0);
  }
}
