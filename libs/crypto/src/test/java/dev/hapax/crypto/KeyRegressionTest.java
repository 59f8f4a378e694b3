package dev.hapax.crypto;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class KeyRegressionTest {
  private final Key seed = Key.random();

  @Test
  void aStateGivesEveryEarlierKeyAndNoLaterOne() {
    KeyRegression held = KeyRegression.at(seed, 9);
    for (int version = 0; version <= 9; version++) {
      assertThat(held.unwind(version)).contains(KeyRegression.at(seed, version));
    }
    assertThat(held.unwind(10)).isEmpty();
    assertThat(IntStream.range(0, 20).mapToObj(it -> KeyRegression.at(seed, it).key()))
        .doesNotHaveDuplicates()
        .doesNotContain(held.state());
  }

  @Test
  void revocationsGoOnPastTheEndOfAChain() {
    assertThat(KeyRegression.at(seed, 1024).unwind(1023)).isEmpty();
    assertThat(KeyRegression.at(seed, 1025).unwind(1024)).contains(KeyRegression.at(seed, 1024));
    assertThat(KeyRegression.at(seed, 1024).key()).isNotEqualTo(KeyRegression.at(seed, 0).key());
  }
}
