package dev.hapax.s3.bucket;

import dev.hapax.protocol.bucket.Lifecycle;
import dev.hapax.s3.object.TagSets;
import dev.hapax.s3.wire.S3Error;
import java.util.List;
import java.util.stream.Stream;

/** What lifecycle rules must satisfy, whether they came as S3's XML or as REST's JSON. */
public final class LifecycleRules {
  static final int MAX_FILTER_TAGS = 10;

  private static final int MAX_RULES = 1000;
  private static final int MAX_ID_LENGTH = 255;

  private LifecycleRules() {}

  /** Throws an {@link S3Error} that names the cause. */
  public static void requireValid(List<Lifecycle.Rule> rules) {
    if (rules.size() > MAX_RULES) {
      throw S3Error.badXml("there are at most " + MAX_RULES + " lifecycle rules");
    }
    rules.forEach(LifecycleRules::requireValid);
    if (rules.stream().map(Lifecycle.Rule::getId).distinct().count() < rules.size()) {
      throw S3Error.badArgument("each rule needs an ID of its own");
    }
  }

  private static void requireValid(Lifecycle.Rule rule) {
    if (rule.getId().isEmpty() || rule.getId().length() > MAX_ID_LENGTH) {
      throw S3Error.badArgument("a rule's ID has 1 to " + MAX_ID_LENGTH + " characters");
    }
    TagSets.requireValid(rule.getTagsList(), MAX_FILTER_TAGS);
    if (Stream.of(rule.getDays() > 0, rule.hasDateMillis(), rule.getLoneMarkers())
            .filter(it -> it)
            .count()
        > 1) {
      throw S3Error.badXml(
          "a rule expires after days, or on a date, or removes expired delete markers; not several");
    }
    if (rule.getNoncurrentKept() > 0 && rule.getNoncurrentDays() == 0) {
      throw S3Error.badXml(
          "a rule that keeps some noncurrent versions needs the days for the rest");
    }
    if (!expires(rule) && rule.getNoncurrentDays() == 0 && rule.getUploadDays() == 0) {
      throw S3Error.badRequest("a rule needs at least one action");
    }
    boolean looksInside = rule.getTagsCount() > 0 || rule.hasLargerThan() || rule.hasSmallerThan();
    if (looksInside && (rule.getUploadDays() > 0 || rule.getLoneMarkers())) {
      throw S3Error.badRequest("uploads and delete markers have no tags or size to filter by");
    }
    if (looksInside && rule.getBarePrefix()) {
      throw S3Error.badXml("a rule with a prefix in place of a filter tests no tags or size");
    }
  }

  /** Returns whether the rule has what S3 calls an Expiration. */
  static boolean expires(Lifecycle.RuleOrBuilder rule) {
    return rule.getDays() > 0 || rule.hasDateMillis() || rule.hasLoneMarkers();
  }
}
