package dev.hapax.simulation.world;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.StateView;
import dev.hapax.protocol.Bytes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class OverlayStateTest {
  @Test
  void behavesLikeASortedMapAndShowsWritesOnlyAtCommit() {
    var random = new SplittableRandom(1);
    var committed = new CommittedState();
    var state = new OverlayState(committed);
    NavigableMap<ByteString, ByteString> model = new TreeMap<>(CommittedState.KEY_ORDER);
    NavigableMap<ByteString, ByteString> committedModel = new TreeMap<>(model);
    for (int step = 0; step < 2000; step++) {
      ByteString key = Bytes.of(random.nextInt(120, 140));
      if (random.nextBoolean()) {
        state.put(key, Bytes.of(step));
        model.put(key, Bytes.of(step));
      } else {
        state.delete(key);
        model.remove(key);
      }
      if (random.nextInt(8) == 0) {
        state.commit();
        committedModel = new TreeMap<>(model);
      }
      ByteString from = Bytes.of(random.nextInt(120, 130));
      ByteString to = Bytes.of(random.nextInt(130, 140));
      assertThat(scan(state, from, to)).isEqualTo(List.copyOf(model.subMap(from, to).entrySet()));
      assertThat(scan(committed, from, to))
          .isEqualTo(List.copyOf(committedModel.subMap(from, to).entrySet()));
    }
  }

  private static List<Map.Entry<ByteString, ByteString>> scan(
      StateView state, ByteString from, ByteString to) {
    List<Map.Entry<ByteString, ByteString>> entries = new ArrayList<>();
    state.scan(from, to, (key, value) -> entries.add(Map.entry(key, value)));
    return entries;
  }
}
