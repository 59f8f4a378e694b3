package dev.hapax.simulation;

import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;

/** How often each event happened, in one seed or in many. */
final class EventCounts {
  private final Map<Event, Long> counts = new EnumMap<>(Event.class);

  void count(Event event) {
    add(event, 1);
  }

  void countIf(boolean happened, Event event) {
    add(event, happened ? 1 : 0);
  }

  void add(Event event, long times) {
    counts.merge(event, times, Long::sum);
  }

  void addAll(EventCounts other) {
    other.counts.forEach(this::add);
  }

  long of(Event event) {
    return counts.getOrDefault(event, 0L);
  }

  @Override
  public String toString() {
    return counts.toString().toLowerCase(Locale.ROOT);
  }
}
