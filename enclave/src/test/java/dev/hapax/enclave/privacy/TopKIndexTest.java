package dev.hapax.enclave.privacy;

import static dev.hapax.enclave.rig.Samples.randomBytes;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.segment.Address;
import dev.hapax.enclave.segment.IndexedAddress;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TopKIndexTest {
  @ParameterizedTest(name = "capacity and seed {0}")
  @ValueSource(ints = {1, 2, 3, 7, 16, 33})
  void keepsTheMostFrequentLikeAPlainMap(int capacity) {
    var random = new Random(capacity);
    var index = new TopKIndex(capacity);
    Map<Integer, Integer> counts = new HashMap<>();
    List<ByteString> chunks =
        IntStream.range(0, 4 * capacity).mapToObj(i -> randomBytes(i, 32)).toList();
    for (int step = 0; step < 3000; step++) {
      int chunk = random.nextInt(chunks.size());
      int count = random.nextInt(100);
      if (step % 20 == 0) {
        index.halve();
        counts.replaceAll((_, old) -> old / 2);
      } else if (random.nextBoolean()) {
        IndexedAddress expected = counts.containsKey(chunk) ? valueOf(chunk) : IndexedAddress.NONE;
        assertThat(index.find(chunks.get(chunk), count)).as("step %d", step).isEqualTo(expected);
        counts.computeIfPresent(chunk, (_, old) -> Math.max(old, count));
      } else {
        index.offer(chunks.get(chunk), count, valueOf(chunk));
        int least = counts.size() < capacity ? -1 : Collections.min(counts.values());
        if (count > least) {
          counts.putIfAbsent(chunk, count);
        }
        // Among equally rare chunks the index may evict any.
        List<Integer> gone =
            counts.keySet().stream().filter(it -> !index.find(chunks.get(it), 0).exists()).toList();
        assertThat(gone).as("step %d", step).hasSize(Math.max(0, counts.size() - capacity));
        gone.forEach(it -> assertThat(counts.remove(it)).isEqualTo(least));
      }
    }
  }

  private static IndexedAddress valueOf(int chunk) {
    return new IndexedAddress(new Address(chunk, randomBytes(chunk, 16), 60_000 + chunk), -chunk);
  }
}
