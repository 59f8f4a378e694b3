package dev.hapax.simulation.world;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.State;
import dev.hapax.messaging.state.StateView;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A machine's state: its uncommitted writes, laid over what is committed. */
final class OverlayState implements State {
  /** An empty value is a deletion. */
  private final NavigableMap<ByteString, Optional<ByteString>> writes =
      new TreeMap<>(CommittedState.KEY_ORDER);

  /** The writes that queries see, and those that have been made since. */
  private final NavigableMap<ByteString, Optional<ByteString>> shown =
      new TreeMap<>(CommittedState.KEY_ORDER);

  private final Map<ByteString, Optional<ByteString>> hidden = new HashMap<>();
  private final StateView ownView = new Overlay(writes);
  private final StateView shownView = new Overlay(shown);
  private CommittedState base;

  OverlayState(CommittedState base) {
    this.base = base;
  }

  @Override
  public @Nullable ByteString get(ByteString key) {
    return ownView.get(key);
  }

  @Override
  public void put(ByteString key, ByteString value) {
    writes.put(key, Optional.of(value));
    hidden.put(key, Optional.of(value));
  }

  @Override
  public void delete(ByteString key) {
    writes.put(key, Optional.empty());
    hidden.put(key, Optional.empty());
  }

  @Override
  public void scan(ByteString from, ByteString to, Visitor visitor) {
    ownView.scan(from, to, visitor);
  }

  boolean hasWrites() {
    return !writes.isEmpty();
  }

  boolean hasHiddenWrites() {
    return !hidden.isEmpty();
  }

  StateView committed() {
    return base;
  }

  StateView shown() {
    return shownView;
  }

  void show() {
    shown.putAll(hidden);
    hidden.clear();
  }

  void commit() {
    writes.forEach(base::write);
    List.of(writes, shown, hidden).forEach(Map::clear);
  }

  /** From now on it sees no commit of others. Returns what was committed until now. */
  StateView detach() {
    base = base.copy();
    return base;
  }

  private final class Overlay implements StateView {
    private final NavigableMap<ByteString, Optional<ByteString>> over;

    Overlay(NavigableMap<ByteString, Optional<ByteString>> over) {
      this.over = over;
    }

    @Override
    public @Nullable ByteString get(ByteString key) {
      Optional<ByteString> written = over.get(key);
      return written == null ? base.get(key) : written.orElse(null);
    }

    @Override
    public void scan(ByteString from, ByteString to, Visitor visitor) {
      ByteString key = lower(base.nextKey(from, true), over.ceilingKey(from));
      while (key != null && CommittedState.KEY_ORDER.compare(key, to) < 0) {
        ByteString value = get(key);
        if (value != null && !visitor.visit(key, value)) {
          return;
        }
        key = lower(base.nextKey(key, false), over.higherKey(key));
      }
    }
  }

  private static @Nullable ByteString lower(@Nullable ByteString one, @Nullable ByteString other) {
    if (one == null || other == null) {
      return one == null ? other : one;
    }
    return CommittedState.KEY_ORDER.compare(one, other) <= 0 ? one : other;
  }
}
