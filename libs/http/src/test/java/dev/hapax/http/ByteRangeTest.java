package dev.hapax.http;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ByteRangeTest {
  @ParameterizedTest
  @CsvSource({
    "bytes=0-0, 0, 1",
    "bytes=2-, 2, 8",
    "bytes=9-9, 9, 1",
    "bytes=5-15, 5, 5",
    "bytes=-3, 7, 3",
    "bytes=-99, 0, 10",
    "BYTES= 1-2, 1, 2",
    "bytes=1-99999999999999999999, 1, 9",
    "bytes=-99999999999999999999, 0, 10"
  })
  void aRangeIsClippedToTheObject(String header, long start, long length) {
    assertThat(ByteRange.parse(header, 10)).contains(new ByteRange(start, length));
  }

  @ParameterizedTest
  @CsvSource({
    "bytes=10-, 10",
    "bytes=11-12, 10",
    "bytes=-0, 10",
    "bytes=0-, 0",
    "bytes=99999999999999999999-, 10"
  })
  void aRangeOutsideTheObjectHasNoLength(String header, long size) {
    assertThat(ByteRange.parse(header, size).map(ByteRange::length)).contains(0L);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "junk", "bytes=-", "bytes=7-2", "bytes=0-1,3-4", "items=0-1", "bytes=+1-2"})
  void aMalformedOrMultipleRangeIsIgnored(String header) {
    assertThat(ByteRange.parse(header, 10)).isEmpty();
  }

  @Test
  void aSuffixOfAnEmptyObjectIsAllOfIt() {
    assertThat(ByteRange.parse("bytes=-5", 0)).isEmpty();
  }
}
