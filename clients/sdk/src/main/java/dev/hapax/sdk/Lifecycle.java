package dev.hapax.sdk;

import java.util.List;
import java.util.stream.Stream;

/**
 * A bucket's lifecycle rules.
 *
 * @param s3TransitionMinimumVaries changes nothing but a header that S3 shows with the rules
 */
public record Lifecycle(List<LifecycleRule> rules, boolean s3TransitionMinimumVaries) {
  public static final Lifecycle NONE = new Lifecycle(List.of(), false);

  public Lifecycle {
    rules = List.copyOf(rules);
  }

  public boolean has(String id) {
    return rules.stream().anyMatch(it -> it.id().equals(id));
  }

  /** Adds the rule, or replaces the one that has its id. */
  public Lifecycle with(LifecycleRule rule) {
    return new Lifecycle(
        Stream.concat(without(rule.id()).rules.stream(), Stream.of(rule)).toList(),
        s3TransitionMinimumVaries);
  }

  public Lifecycle without(String id) {
    return new Lifecycle(
        rules.stream().filter(it -> !it.id().equals(id)).toList(), s3TransitionMinimumVaries);
  }
}
