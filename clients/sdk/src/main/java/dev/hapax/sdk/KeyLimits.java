package dev.hapax.sdk;

import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * What an access key is limited to. An empty list sets no limit.
 *
 * @param actions of read, write, delete and manage
 */
public record KeyLimits(
    List<String> buckets, List<String> prefixes, List<String> actions, Optional<Instant> expires) {
  public static final KeyLimits NONE =
      new KeyLimits(List.of(), List.of(), List.of(), Optional.empty());

  public KeyLimits {
    buckets = List.copyOf(buckets);
    prefixes = List.copyOf(prefixes);
    actions = List.copyOf(actions);
  }
}
