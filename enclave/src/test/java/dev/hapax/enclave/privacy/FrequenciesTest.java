package dev.hapax.enclave.privacy;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FrequenciesTest {
  @Test
  void tedsWorkedExampleGivesTwo() {
    Frequencies frequencies = of(1, 1, 1, 2, 4, 6);
    assertThat(frequencies.threshold(TunedCounters.extraCopiesFor(1.5, frequencies.chunks())))
        .isEqualTo(2);
  }

  @Test
  void noRoomMeansOneCopyEachAndPlentyOneForEachWrite() {
    assertThat(of(1, 7, 100).threshold(0)).isEqualTo(100);
    assertThat(of(1, 7, 100).threshold(105)).isEqualTo(1);
    assertThat(of().threshold(0)).isEqualTo(1);
  }

  /** Counts above 127 share buckets, so there the writes are only nearly counted. */
  @ParameterizedTest
  @CsvSource({"127, 0", "20000, 0.03"})
  void theThresholdIsTheLeastThatFits(int highest, double slack) {
    var random = new Random(highest);
    int[] counts = random.doubles(2000).mapToInt(it -> (int) Math.pow(highest, it)).toArray();
    Frequencies frequencies = of(counts);
    for (long allowed : List.of(100L, 400L, 2000L)) {
      int threshold = frequencies.threshold(allowed);
      assertThat(extraCopies(counts, threshold)).isLessThanOrEqualTo(allowed * (1 + slack));
      assertThat(extraCopies(counts, threshold - 1)).isGreaterThan(allowed * (1 - slack));
    }
  }

  private static double extraCopies(int[] counts, int threshold) {
    return IntStream.of(counts)
        .mapToDouble(count -> Math.max(0, (double) count / threshold - 1))
        .sum();
  }

  private static Frequencies of(int... counts) {
    var frequencies = new Frequencies(TableBytes.allocate(Frequencies.BYTES));
    IntStream.of(counts)
        .flatMap(count -> IntStream.rangeClosed(1, count))
        .forEach(frequencies::reached);
    return frequencies;
  }
}
