package dev.hapax.enclave.privacy;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DecoysTest {
  private static final int BATCH = 512;
  private final DummyTags<Integer> decoys = new DummyTags<>(100, 4, new Random(1));

  @Test
  void overManyBatchesTheNoiseReachesFarBeyondAFewTags() {
    Map<Integer, Integer> dummyLookups = new HashMap<>();
    int batches = 600;
    for (int batch = 0; batch < batches; batch++) {
      List<Integer> real = IntStream.range(batch * BATCH, (batch + 1) * BATCH).boxed().toList();
      Set<Integer> dummies = decoys.drawFor(real, BATCH);
      assertThat(batch < 10 || dummies.size() == BATCH).isTrue();
      dummies.forEach(tag -> dummyLookups.merge(tag, 1, Integer::sum));
      real.forEach(tag -> decoys.sample(tag, true));
    }

    assertThat(dummyLookups).as("tags with a false count").hasSizeGreaterThan(batches * BATCH / 6);
    assertThat(dummyLookups.keySet().stream().filter(tag -> tag > batches / 2 * BATCH))
        .as("that came when the sample was long full")
        .hasSizeGreaterThan(10_000);
    assertThat(dummyLookups.values().stream().filter(it -> it > batches / 4))
        .as("that look frequent")
        .hasSizeBetween(10, 500);
  }

  @Test
  void aTagThatIsGoneDoesNotComeAgain() {
    IntStream.range(0, 1000).forEach(tag -> decoys.sample(tag, true));
    Set<Integer> gone = Set.copyOf(decoys.drawFor(List.of(), 1));
    gone.forEach(decoys::missed);

    assertThat(gone).hasSize(1);
    for (int batch = 0; batch < 50; batch++) {
      assertThat(decoys.drawFor(List.of(), 400)).doesNotContainAnyElementsOf(gone);
    }
  }
}
