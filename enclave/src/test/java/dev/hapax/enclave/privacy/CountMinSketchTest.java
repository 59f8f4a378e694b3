package dev.hapax.enclave.privacy;

import static dev.hapax.enclave.rig.Samples.randomBytes;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CountMinSketchTest {
  @ParameterizedTest(name = "width and seed {0}")
  @CsvSource({"1, 20000", "64, 20000", "65536, 0"})
  void neverUndercountsAndIsExactWhenWide(int width, int mostExcess) {
    var random = new Random(width);
    var sketch = new CountMinSketch(width);
    Map<ByteString, Integer> counts = new HashMap<>();
    for (int step = 1; step <= 20_000; step++) {
      ByteString chunk = randomBytes(random.nextInt(1 + random.nextInt(500)), 32);
      int count = counts.merge(chunk, 1, Integer::sum);
      assertThat(sketch.add(chunk)).as("step %d", step).isBetween(count, count + mostExcess);
      if (step % 5000 == 0) {
        sketch.halve();
        counts.replaceAll((_, old) -> old / 2);
      }
    }
  }
}
