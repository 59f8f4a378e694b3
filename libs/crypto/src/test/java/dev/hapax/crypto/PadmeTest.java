package dev.hapax.crypto;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PadmeTest {
  @Test
  void staysWithinItsStatedOverhead() {
    assertThat(IntStream.rangeClosed(0, 256).map(Padme::padded).distinct()).containsExactly(256);
    assertThat(IntStream.rangeClosed(257, 4 << 20).filter(length -> !withinBounds(length)).limit(5))
        .isEmpty();
  }

  @Test
  void leavesThirtyTwoLengthsForADoubling() {
    assertThat(IntStream.rangeClosed((128 << 10) + 1, 256 << 10).map(Padme::padded).distinct())
        .hasSize(32);
  }

  private static boolean withinBounds(int length) {
    int added = Padme.padded(length) - length;
    return added >= 0 && added <= length * (length < 64 << 10 ? 0.0625 : 0.032);
  }
}
