package dev.hapax.cli.objects;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class ByteRangeTest {
  @ParameterizedTest
  @CsvSource({"2-4,2,3", "7-,7,3", "-4,6,4", "-99,0,10"})
  void readsRanges(String text, long start, long length) {
    assertThat(ByteRange.parse(text).startIn(10)).isEqualTo(start);
    assertThat(ByteRange.parse(text).lengthIn(10)).isEqualTo(length);
  }
}
