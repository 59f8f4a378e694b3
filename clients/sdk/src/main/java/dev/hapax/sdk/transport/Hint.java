package dev.hapax.sdk.transport;

import dev.hapax.protocol.Limits;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Says that a range of an upload is probably a changed version of a range of another object in its
 * bucket. The enclave compares the bytes, so a wrong hint costs only space.
 */
public record Hint(int start, int length, String parent, int parentStart, int parentLength) {
  /** Returns, in their order, the hints that cover the most bytes within the limits. */
  static List<Hint> withinLimits(List<Hint> hints) {
    Set<String> parents =
        hints.stream()
            .collect(
                Collectors.groupingBy(Hint::parent, Collectors.summingLong(Hint::parentLength)))
            .entrySet()
            .stream()
            .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
            .limit(Limits.MAX_PARENTS)
            .map(Map.Entry::getKey)
            .collect(Collectors.toSet());
    Set<Hint> longest =
        hints.stream()
            .filter(it -> parents.contains(it.parent()))
            .sorted(Comparator.comparingInt(Hint::parentLength).reversed())
            .limit(Limits.MAX_HINTS)
            .collect(Collectors.toSet());
    return hints.stream().distinct().filter(longest::contains).toList();
  }
}
