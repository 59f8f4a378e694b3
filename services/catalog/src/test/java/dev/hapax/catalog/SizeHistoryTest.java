package dev.hapax.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.messaging.state.MemoryState;
import dev.hapax.protocol.jobs.SizeSample;
import dev.hapax.protocol.jobs.Span;
import java.util.List;
import org.junit.jupiter.api.Test;

class SizeHistoryTest {
  private static final long MINUTE = 60_000;
  private static final long DAY = 24 * 60 * MINUTE;

  private final MemoryState state = new MemoryState();

  @Test
  void eachSpanKeepsTheLastSampleOfEachOfItsSteps() {
    long end = 2 * DAY - MINUTE;
    for (long time = 0; time <= end; time += MINUTE) {
      note(time);
    }

    assertThat(times(Span.HOUR, end))
        .hasSize(60)
        .isSorted()
        .startsWith(end - 59 * MINUTE)
        .endsWith(end);
    assertThat(times(Span.DAY, end)).hasSize(144).isSorted().endsWith(end - 10 * MINUTE, end);
    assertThat(times(Span.YEAR, end)).containsExactly(end - DAY, end);
  }

  @Test
  void samplesFromBeforeAnOutageOrFromAWrongClockAreLeftOut() {
    note(DAY);
    note(2 * DAY + MINUTE);
    note(900 * DAY + 2 * MINUTE);

    assertThat(times(Span.HOUR, 2 * DAY + 5 * MINUTE)).containsExactly(2 * DAY + MINUTE);
  }

  private void note(long millis) {
    SizeHistory.note(state, SizeSample.newBuilder().setMillis(millis).build());
  }

  private List<Long> times(Span span, long now) {
    return SizeHistory.read(state, span, now).stream().map(SizeSample::getMillis).toList();
  }
}
