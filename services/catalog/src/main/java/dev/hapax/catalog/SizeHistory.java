package dev.hapax.catalog;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.State;
import dev.hapax.messaging.state.StateView;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.jobs.SizeSample;
import dev.hapax.protocol.jobs.Span;
import java.time.Duration;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * The store's size over time. Each span is a ring of slots, and a slot keeps the last sample that
 * fell into it, so the history is bounded whatever the clocks do.
 */
final class SizeHistory {
  private record Ring(Duration step, int slots) {}

  private static final Map<Span, Ring> RINGS =
      new EnumMap<>(
          Map.of(
              Span.HOUR, new Ring(Duration.ofMinutes(1), 60),
              Span.DAY, new Ring(Duration.ofMinutes(10), 144),
              Span.MONTH, new Ring(Duration.ofHours(2), 360),
              Span.YEAR, new Ring(Duration.ofDays(1), 365)));

  private SizeHistory() {}

  static void note(State state, SizeSample sample) {
    RINGS.forEach((span, ring) -> {
      int slot = Math.floorMod(sample.getMillis() / ring.step().toMillis(), ring.slots());
      CatalogTables.SIZES.put(state, prefixOf(span).concat(Bytes.ofInt(slot)), sample);
    });
  }

  /** Returns the span's samples, oldest first. It skips stale ones that a downtime has left. */
  static List<SizeSample> read(StateView state, Span span, long nowMillis) {
    Ring ring = RINGS.get(span);
    if (ring == null) {
      throw new Refusal(Reason.NOT_IMPLEMENTED, "unknown span");
    }
    long from = nowMillis - ring.step().toMillis() * ring.slots();
    return CatalogTables.SIZES
        .page(state, prefixOf(span), prefixOf(span), ring.slots())
        .values()
        .stream()
        .filter(it -> it.getMillis() > from && it.getMillis() <= nowMillis)
        .sorted(Comparator.comparingLong(SizeSample::getMillis))
        .toList();
  }

  private static ByteString prefixOf(Span span) {
    return Bytes.ofInt(span.getNumber());
  }
}
