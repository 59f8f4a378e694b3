package dev.hapax.ingest.front.rest.objects;

import dev.hapax.api.BucketApi;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.bucket.Lifecycle;
import dev.hapax.s3.bucket.LifecycleRules;
import dev.hapax.s3.wire.S3Error;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Converts lifecycle rules between the REST API's form and the stored one. */
final class Lifecycles {
  /** S3's XML has the same limit, and stored rules are never larger than their XML. */
  private static final int MAX_STORED_BYTES = 512 * 1024;

  private Lifecycles() {}

  static BucketApi.Lifecycle describe(Lifecycle lifecycle) {
    return new BucketApi.Lifecycle(
        lifecycle.getRulesList().stream().map(Lifecycles::describe).toList(),
        lifecycle.getTransitionMinimumVaries());
  }

  static Lifecycle parse(BucketApi.Lifecycle asked) {
    Lifecycle lifecycle =
        Lifecycle.newBuilder()
            .addAllRules(asked.rules().stream().map(Lifecycles::parse).toList())
            .setTransitionMinimumVaries(asked.s3TransitionMinimumVaries())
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

  private static BucketApi.LifecycleRule describe(Lifecycle.Rule rule) {
    boolean hasPrefix =
        rule.getBarePrefix() || rule.getEmptyPrefix() || !rule.getPrefix().isEmpty();
    String filterForm = rule.getInsideAnd() ? "and" : "filter";
    Instant date = Instant.ofEpochMilli(rule.getDateMillis());
    return new BucketApi.LifecycleRule(
        rule.getId(),
        rule.getEnabled(),
        hasPrefix ? rule.getPrefix() : null,
        rule.getTagsList().stream()
            .map(it -> new BucketApi.Tag(it.getKey(), it.getValue()))
            .toList(),
        rule.hasLargerThan() ? rule.getLargerThan() : null,
        rule.hasSmallerThan() ? rule.getSmallerThan() : null,
        rule.getBarePrefix() ? "prefix" : filterForm,
        unlessZero(rule.getDays()),
        rule.hasDateMillis() ? LocalDate.ofInstant(date, ZoneOffset.UTC) : null,
        rule.hasLoneMarkers() ? rule.getLoneMarkers() : null,
        unlessZero(rule.getNoncurrentDays()),
        unlessZero(rule.getNoncurrentKept()),
        unlessZero(rule.getUploadDays()));
  }

  private static Lifecycle.Rule parse(BucketApi.LifecycleRule asked) {
    Lifecycle.Rule.Builder rule =
        Lifecycle.Rule.newBuilder()
            .setId(asked.id())
            .setEnabled(asked.enabled())
            .setEmptyPrefix("".equals(asked.prefix()))
            .setBarePrefix(asked.s3Form().equals("prefix"))
            .setInsideAnd(asked.s3Form().equals("and"))
            .setDays(orZero(asked.expireDays()))
            .setNoncurrentDays(orZero(asked.noncurrentDays()))
            .setNoncurrentKept(orZero(asked.keepNoncurrent()))
            .setUploadDays(orZero(asked.abortUploadDays()));
    asked.tags().forEach(it -> rule.addTagsBuilder().setKey(it.key()).setValue(it.value()));
    Optional.ofNullable(asked.prefix()).ifPresent(rule::setPrefix);
    Optional.ofNullable(asked.largerThan()).ifPresent(rule::setLargerThan);
    Optional.ofNullable(asked.smallerThan()).ifPresent(rule::setSmallerThan);
    Optional.ofNullable(asked.expireOn())
        .ifPresent(it -> rule.setDateMillis(Duration.ofDays(it.toEpochDay()).toMillis()));
    Optional.ofNullable(asked.expireMarkers()).ifPresent(rule::setLoneMarkers);
    return rule.build();
  }

  /** A stored count is 0 where the API has null. */
  static int orZero(@Nullable Integer count) {
    return count == null ? 0 : count;
  }

  static @Nullable Integer unlessZero(int count) {
    return count == 0 ? null : count;
  }
}
