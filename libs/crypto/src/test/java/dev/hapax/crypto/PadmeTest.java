package dev.hapax.crypto;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.BytesValue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PadmeTest {
  @Test
  void aPaddedMessagesSizeTellsOnlyItsPaddedLength() {
    for (int length = 0; length <= 256 * 1024; length += 1 + length / 4096) {
      int field = BytesValue.of(Padme.fieldFor(length)).getSerializedSize();
      assertThat(length + field - Padme.padded(length)).as("of %d", length).isEqualTo(131);
    }
  }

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
