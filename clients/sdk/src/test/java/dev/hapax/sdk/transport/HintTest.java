package dev.hapax.sdk.transport;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.protocol.Limits;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HintTest {
  @Test
  void pastTheLimitsTheLongestHintsStayInTheirOrder() {
    List<Hint> all =
        IntStream.range(0, 40_000).mapToObj(i -> new Hint(i, 1, "pack-" + i % 100, 0, i)).toList();

    List<Hint> kept = Hint.withinLimits(all);

    assertThat(kept).hasSize(Limits.MAX_HINTS).endsWith(all.getLast());
    assertThat(kept.stream().map(Hint::parent).distinct()).hasSize(Limits.MAX_PARENTS);
    assertThat(kept.stream().map(Hint::start)).isSorted();
  }
}
