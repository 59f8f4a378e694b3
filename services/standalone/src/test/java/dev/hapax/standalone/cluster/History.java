package dev.hapax.standalone.cluster;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;

/**
 * What clients saw of some counters, each raised by one with a conditional write, and the check
 * that it could have happened to one copy.
 */
final class History {
  /**
   * A read, or a write that was acknowledged: at some time between the two, the counter had this
   * value.
   *
   * @param writer tells apart two writes of the same number
   */
  record Sighting(String key, long beganNanos, long endedNanos, long number, String writer) {}

  private final Queue<Sighting> sightings = new ConcurrentLinkedQueue<>();

  void add(Sighting sighting) {
    sightings.add(sighting);
  }

  int size() {
    return sightings.size();
  }

  /** Stale reads, lost writes, and conditions that let two writes through. */
  List<String> anomalies() {
    List<String> found = new ArrayList<>();
    sightings.stream()
        .collect(Collectors.groupingBy(Sighting::key))
        .values()
        .forEach(ofKey -> {
          Map<Long, String> writers = new HashMap<>();
          var byEnd = new PriorityQueue<Sighting>(Comparator.comparingLong(Sighting::endedNanos));
          byEnd.addAll(ofKey);
          long known = -1;
          for (Sighting sighting :
              ofKey.stream().sorted(Comparator.comparingLong(Sighting::beganNanos)).toList()) {
            while (!byEnd.isEmpty() && byEnd.element().endedNanos() < sighting.beganNanos()) {
              known = Math.max(known, byEnd.remove().number());
            }
            if (sighting.number() < known) {
              found.add("stale: " + sighting + " began after " + known + " was seen");
            }
            if (!writers
                .computeIfAbsent(sighting.number(), _ -> sighting.writer())
                .equals(sighting.writer())) {
              found.add("two winners: " + sighting + " and " + writers.get(sighting.number()));
            }
          }
        });
    return found;
  }
}
