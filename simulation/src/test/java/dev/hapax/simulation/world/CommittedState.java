package dev.hapax.simulation.world;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.StateView;
import dev.hapax.protocol.Bytes;
import java.util.Comparator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What a partition has committed. A reader that blocks goes on in the state as it is by then. */
final class CommittedState implements StateView {
  static final Comparator<ByteString> KEY_ORDER = Bytes::compare;

  private final NavigableMap<ByteString, ByteString> entries = new TreeMap<>(KEY_ORDER);

  @Override
  public @Nullable ByteString get(ByteString key) {
    return entries.get(key);
  }

  @Override
  public void scan(ByteString from, ByteString to, Visitor visitor) {
    // No iterator: a commit during a visit would break it.
    Map.Entry<ByteString, ByteString> entry = entries.ceilingEntry(from);
    while (entry != null
        && KEY_ORDER.compare(entry.getKey(), to) < 0
        && visitor.visit(entry.getKey(), entry.getValue())) {
      entry = entries.higherEntry(entry.getKey());
    }
  }

  @Nullable ByteString nextKey(ByteString key, boolean inclusive) {
    return inclusive ? entries.ceilingKey(key) : entries.higherKey(key);
  }

  void write(ByteString key, Optional<ByteString> value) {
    value.ifPresentOrElse(present -> entries.put(key, present), () -> entries.remove(key));
  }

  CommittedState copy() {
    var copy = new CommittedState();
    copy.entries.putAll(entries);
    return copy;
  }
}
