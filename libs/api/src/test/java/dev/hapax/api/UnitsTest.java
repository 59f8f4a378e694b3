package dev.hapax.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class UnitsTest {
  @Test
  void sizesAreBinary() {
    assertThat(
            Stream.of("0", "4096", "64K", "256MiB", "1gb", "2T")
                .map(it -> Units.size(it).orElseThrow()))
        .containsExactly(0L, 4096L, 64L << 10, 256L << 20, 1L << 30, 2L << 40);
    assertThat(List.of("", "K", "-1", "1.5M", "1P", "1234567T"))
        .allMatch(it -> Units.size(it).isEmpty());
  }

  @Test
  void aDurationHasAUnitUnlessItIsZero() {
    assertThat(Stream.of("0", "90s", "15m", "12h", "7d").map(it -> Units.seconds(it).orElseThrow()))
        .containsExactly(0L, 90L, 900L, 43_200L, 604_800L);
    assertThat(List.of("", "5", "1w", "1H")).allMatch(it -> Units.seconds(it).isEmpty());
  }
}
