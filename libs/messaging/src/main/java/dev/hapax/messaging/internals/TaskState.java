package dev.hapax.messaging.internals;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.State;
import dev.hapax.messaging.state.StateView;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.messaging.Position;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** Reads and changes a Kafka Streams store, inside its task's open transaction. */
public final class TaskState implements State {
  private final KeyValueStore<byte[], byte[]> store;
  private final RecoveringStore rocksDb;
  private final CommittedView committed;
  private final StoreHealth health;
  private final CommandCache cache = new CommandCache();
  private final AnsweredView answered;

  /** The store has these writes, but queries do not see them yet. */
  private final List<AnsweredView.Write> hidden = new ArrayList<>();

  private boolean changedSincePosition;
  private long uncommittedBytes;

  TaskState(KeyValueStore<byte[], byte[]> store, RecoveringStore rocksDb, StoreHealth health) {
    this.rocksDb = rocksDb;
    this.store = store;
    this.health = health;
    // The wrapper that Streams gives a task ignores the level, and would show uncommitted writes.
    committed = new CommittedView(rocksDb.readOnly(IsolationLevel.READ_COMMITTED), health);
    answered = new AnsweredView(committed);
  }

  /** The listener runs on the task's thread after each commit. */
  public void onCommit(Runnable listener) {
    rocksDb.aroundCommits(commit -> {
      // Otherwise a query could see a new record in RocksDB beside an older one that lies over it.
      showWrites();
      commit.run();
      answered.clear();
      uncommittedBytes = 0;
      listener.run();
    });
  }

  /** Returns the committed state and the writes that are shown. Any thread may read it. */
  public StateView answered() {
    return answered;
  }

  public void showWrites() {
    answered.add(hidden);
    hidden.clear();
  }

  public boolean hasHiddenWrites() {
    return changedSincePosition || !hidden.isEmpty();
  }

  public long uncommittedBytes() {
    return uncommittedBytes;
  }

  /** Any thread may read the result, until {@link #close}. */
  public StateView committed() {
    return committed;
  }

  public void requireUndamaged() {
    health.requireUndamaged();
  }

  public void close() {
    rocksDb.aroundCommits(Runnable::run);
    committed.close();
    answered.clear();
  }

  @Override
  public @Nullable ByteString get(ByteString key) {
    return cache.get(key, this::read).orElse(null);
  }

  @Override
  public List<ByteString> getAll(List<ByteString> keys) {
    if (keys.stream().anyMatch(key -> key.size() > BatchReader.MAX_KEY_BYTES)) {
      return State.super.getAll(keys);
    }
    flush();
    return rocksDb.getAll(keys.stream().map(ByteString::toByteArray).toList()).stream()
        .map(value -> value == null ? ByteString.EMPTY : Bytes.wrap(value))
        .toList();
  }

  @Override
  public void scan(ByteString from, ByteString to, Visitor visitor) {
    if (CommittedView.precedes(from, to)) {
      flush();
      ByteString reached = visit(from, to, visitor);
      // The transaction's own writes can hide that RocksDB's part of the scan broke off.
      committed.scan(from, reached, (_, _) -> true);
    }
  }

  @Override
  public void put(ByteString key, ByteString value) {
    if (!CommittedView.precedes(key, CommittedView.END_MARKER)) {
      throw new IllegalArgumentException("keys that start with 0xff are taken");
    }
    changedSincePosition = true;
    cache.put(key, Optional.of(value));
  }

  @Override
  public void delete(ByteString key) {
    changedSincePosition = true;
    cache.put(key, Optional.empty());
  }

  public void putPosition(long offset) {
    Position position = Position.newBuilder().setOffset(offset).build();
    put(POSITION_KEY, Bytes.wrap(Format.POSITION.encode(position)));
    flush();
    changedSincePosition = false;
  }

  /** {@link Changelog} relies on every transaction ending with the position. */
  public void endWithPosition() {
    if (changedSincePosition) {
      putPosition(position());
    }
  }

  private Optional<ByteString> read(ByteString key) {
    try {
      return Optional.ofNullable(store.get(key.toByteArray())).map(Bytes::wrap);
    } catch (ProcessorStateException e) {
      throw health.diagnose(e);
    }
  }

  @SuppressWarnings("NullAway") // Unlike delete, putting null does not read the old value first.
  private void flush() {
    cache.flush((key, value) -> {
      byte[] keyBytes = key.toByteArray();
      // The copy also frees the command that the value may point into.
      Optional<byte[]> valueBytes = value.map(ByteString::toByteArray);
      store.put(keyBytes, valueBytes.orElse(null));
      hidden.add(new AnsweredView.Write(keyBytes, valueBytes.map(Bytes::wrap)));
      uncommittedBytes += keyBytes.length + valueBytes.map(it -> it.length).orElse(0);
    });
  }

  /** Returns the first key that the visitor's result does not depend on. */
  private ByteString visit(ByteString from, ByteString to, Visitor visitor) {
    try (KeyValueIterator<byte[], byte[]> range =
        store.range(from.toByteArray(), to.toByteArray())) {
      while (range.hasNext()) {
        KeyValue<byte[], byte[]> entry = range.next();
        ByteString key = Bytes.wrap(entry.key);
        // Streams includes the upper bound.
        if (key.equals(to) || key.equals(CommittedView.END_MARKER)) {
          break;
        }
        if (!visitor.visit(key, Bytes.wrap(entry.value))) {
          return key.concat(ByteString.copyFrom(new byte[1]));
        }
      }
      return to;
    }
  }
}
