package dev.hapax.messaging.internals;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.MemoryState;
import dev.hapax.messaging.state.State;
import dev.hapax.messaging.state.StateView;
import dev.hapax.protocol.Bytes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class AnsweredViewTest {
  private static final int KEYS = 12;

  @Test
  void getsAndScansAgreeWithAPlainMap() {
    for (int seed = 0; seed < 300; seed++) {
      var random = new SplittableRandom(seed);
      var committed = new MemoryState();
      var model = new MemoryState();
      var view = new AnsweredView(committed);
      List<AnsweredView.Write> uncommitted = new ArrayList<>();
      for (int step = 0; step < 40; step++) {
        Optional<ByteString> value = Optional.of(Bytes.of(step)).filter(_ -> random.nextBoolean());
        var write = new AnsweredView.Write(keyOf(random).toByteArray(), value);
        view.add(List.of(write));
        uncommitted.add(write);
        apply(write, model);
        if (random.nextInt(5) == 0) {
          uncommitted.forEach(it -> apply(it, committed));
          uncommitted.clear();
          view.clear();
        }
        ByteString from = keyOf(random);
        ByteString to = keyOf(random);
        int limit = 1 + random.nextInt(KEYS);
        assertThat(view.get(from)).as("seed %d", seed).isEqualTo(model.get(from));
        assertThat(scan(view, from, to, limit))
            .as("seed %d", seed)
            .isEqualTo(Bytes.compare(from, to) < 0 ? scan(model, from, to, limit) : List.of());
      }
    }
  }

  @Test
  void commandsAndCommitsGoOnWhileAScanSeeksAndItStillSeesOneState() {
    var key = new byte[] {1};
    var movedKey = new byte[] {2};
    var value = Optional.of(Bytes.of(7));
    var slow = new SlowSeeking();
    var view = new AnsweredView(slow);
    view.add(List.of(new AnsweredView.Write(key, value)));
    slow.meanwhile =
        () -> {
          view.clear();
          view.add(
              List.of(
                  new AnsweredView.Write(key, Optional.empty()),
                  new AnsweredView.Write(movedKey, value)));
          slow.state.put(Bytes.wrap(movedKey), value.get());
          view.clear();
        };

    assertThat(scan(view, ByteString.EMPTY, Bytes.wrap(new byte[] {3}), 9))
        .containsExactly(Bytes.wrap(movedKey).concat(value.get()));
  }

  private static final class SlowSeeking implements StateView {
    final MemoryState state = new MemoryState();
    Runnable meanwhile;

    @Override
    public ByteString get(ByteString key) {
      return state.get(key);
    }

    @Override
    public void scan(ByteString from, ByteString to, Visitor visitor) {
      CompletableFuture.runAsync(meanwhile).orTimeout(1, TimeUnit.MINUTES).join();
      state.scan(from, to, visitor);
    }
  }

  private static ByteString keyOf(SplittableRandom random) {
    return ByteString.copyFrom(new byte[] {(byte) (20 * random.nextInt(KEYS))});
  }

  private static void apply(AnsweredView.Write write, State state) {
    ByteString key = Bytes.wrap(write.key());
    write.value().ifPresentOrElse(it -> state.put(key, it), () -> state.delete(key));
  }

  private static List<ByteString> scan(StateView state, ByteString from, ByteString to, int limit) {
    List<ByteString> found = new ArrayList<>();
    state.scan(from, to, (key, value) -> found.add(key.concat(value)) && found.size() < limit);
    return found;
  }
}
