package dev.hapax.messaging.internals;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.StateView;
import dev.hapax.protocol.Bytes;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;

/**
 * What queries see, from any thread: the committed state, and over it the writes of the commands
 * that were answered early. A command's writes appear all at once.
 */
final class AnsweredView implements StateView {
  /** A write without a value is a deletion. */
  record Write(byte[] key, Optional<ByteString> value) {}

  private static final int MAX_CACHED = 1024;
  private static final int MAX_CACHED_BYTES = 512;

  private final StateView committed;

  /** Spares RocksDB the few records that every query reads, such as its tenant and its bucket. */
  private final Map<ByteString, Optional<ByteString>> cached = new ConcurrentHashMap<>();

  private final ReadWriteLock lock = new ReentrantReadWriteLock();
  private final NavigableMap<byte[], Optional<ByteString>> uncommitted =
      new TreeMap<>(Arrays::compareUnsigned);

  AnsweredView(StateView committed) {
    this.committed = committed;
  }

  void add(List<Write> writes) {
    holding(lock.writeLock(), () -> writes.forEach(it -> uncommitted.put(it.key(), it.value())));
  }

  /** Call this once the committed state has all that was added. */
  void clear() {
    holding(
        lock.writeLock(),
        () -> {
          uncommitted.clear();
          cached.clear();
        });
  }

  @Override
  public @Nullable ByteString get(ByteString key) {
    lock.readLock().lock();
    try {
      Optional<ByteString> written = uncommitted.get(key.toByteArray());
      return (written == null ? getCommitted(key) : written).orElse(null);
    } finally {
      lock.readLock().unlock();
    }
  }

  @Override
  public void scan(ByteString from, ByteString to, Visitor visitor) {
    if (CommittedView.precedes(from, to)) {
      holding(
          lock.readLock(),
          () -> {
            var merge =
                new Merge(uncommitted.subMap(from.toByteArray(), to.toByteArray()), visitor);
            committed.scan(from, to, merge::visitCommitted);
            merge.visitWritesBefore(to.toByteArray());
          });
    }
  }

  private Optional<ByteString> getCommitted(ByteString key) {
    Optional<ByteString> value = cached.get(key);
    if (value == null) {
      value = Optional.ofNullable(committed.get(key));
      if (cached.size() < MAX_CACHED && value.map(ByteString::size).orElse(0) <= MAX_CACHED_BYTES) {
        cached.put(Bytes.detach(key), value);
      }
    }
    return value;
  }

  private static void holding(Lock lock, Runnable work) {
    lock.lock();
    try {
      work.run();
    } finally {
      lock.unlock();
    }
  }

  /** Puts a range's uncommitted writes in their places among its committed records. */
  private static final class Merge {
    private final Iterator<Map.Entry<byte[], Optional<ByteString>>> writes;
    private final Visitor visitor;
    private Map.@Nullable Entry<byte[], Optional<ByteString>> next;
    private boolean goesOn = true;

    Merge(Map<byte[], Optional<ByteString>> writes, Visitor visitor) {
      this.writes = writes.entrySet().iterator();
      this.visitor = visitor;
      advance();
    }

    boolean visitCommitted(ByteString key, ByteString value) {
      byte[] bytes = key.toByteArray();
      visitWritesBefore(bytes);
      boolean isReplaced = next != null && Arrays.equals(next.getKey(), bytes);
      goesOn = goesOn && (isReplaced || visitor.visit(key, value));
      return goesOn;
    }

    void visitWritesBefore(byte[] end) {
      while (goesOn && next != null && Arrays.compareUnsigned(next.getKey(), end) < 0) {
        ByteString key = Bytes.wrap(next.getKey());
        goesOn = next.getValue().map(value -> visitor.visit(key, value)).orElse(true);
        advance();
      }
    }

    private void advance() {
      next = writes.hasNext() ? writes.next() : null;
    }
  }
}
