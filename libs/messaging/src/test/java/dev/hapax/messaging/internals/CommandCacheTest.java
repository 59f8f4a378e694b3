package dev.hapax.messaging.internals;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CommandCacheTest {
  private final CommandCache cache = new CommandCache();
  private final Map<ByteString, Optional<ByteString>> store = new HashMap<>();

  @Test
  void readsSeeEveryWriteAndEachFlushBringsTheStoreUpToDate() {
    var random = new Random(1);
    Map<ByteString, Optional<ByteString>> model = new HashMap<>();
    for (int step = 0; step < 50_000; step++) {
      ByteString key = Bytes.ofInt(random.nextInt(random.nextBoolean() ? 5 : 600));
      switch (random.nextInt(8)) {
        case 0, 1, 2 -> {
          Optional<ByteString> value =
              Optional.of(Bytes.ofInt(step).concat(Bytes.wrap(new byte[random.nextInt(1300)])))
                  .filter(_ -> random.nextInt(4) > 0);
          cache.put(key, value);
          model.put(key, value);
        }
        case 3 -> {
          cache.flush(store::put);
          assertThat(store.equals(model)).as("step %d", step).isTrue();
        }
        default ->
            assertThat(cache.get(key, it -> store.getOrDefault(it, Optional.empty())))
                .isEqualTo(model.getOrDefault(key, Optional.empty()));
      }
    }
  }

  @Test
  void aKeyGoesOnOnceInTheOrderOfItsLastWrite() {
    IntStream.of(1, 2, 3, 1).forEach(key -> cache.put(Bytes.ofInt(key), Optional.empty()));
    List<ByteString> written = new ArrayList<>();
    cache.flush((key, _) -> written.add(key));
    assertThat(written).containsExactly(Bytes.ofInt(2), Bytes.ofInt(3), Bytes.ofInt(1));
  }
}
