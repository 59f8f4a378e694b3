package dev.hapax.messaging.internals;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.StateView;
import dev.hapax.protocol.Bytes;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What queries see, from any thread: the committed state, and over it the writes of the commands
 * that were answered early. A command's writes appear all at once.
 */
final class AnsweredView implements StateView {
  /** A write without a value is a deletion. */
  record Write(byte[] key, Optional<ByteString> value) {}

  private static final class Transaction {
    final NavigableMap<byte[], Optional<ByteString>> writes = new TreeMap<>(KEY_ORDER);
    @Nullable Transaction next;
  }

  private static final Comparator<byte[]> KEY_ORDER = Arrays::compareUnsigned;
  private static final int MAX_CACHED = 1024;
  private static final int MAX_CACHED_BYTES = 512;

  private final StateView committed;

  /** Spares RocksDB the few records that every query reads, such as its tenant and its bucket. */
  private final Map<ByteString, Optional<ByteString>> cached = new ConcurrentHashMap<>();

  private final ReadWriteLock lock = new ReentrantReadWriteLock();
  private volatile Transaction open = new Transaction();

  AnsweredView(StateView committed) {
    this.committed = committed;
  }

  void add(List<Write> writes) {
    holding(lock.writeLock(), () -> writes.forEach(it -> open.writes.put(it.key(), it.value())));
  }

  /** Call this once the committed state has all that was added. */
  void clear() {
    holding(
        lock.writeLock(),
        () -> {
          open.next = new Transaction();
          open = open.next;
          cached.clear();
        });
  }

  @Override
  public @Nullable ByteString get(ByteString key) {
    lock.readLock().lock();
    try {
      Optional<ByteString> written = open.writes.get(key.toByteArray());
      return (written == null ? getCommitted(key) : written).orElse(null);
    } finally {
      lock.readLock().unlock();
    }
  }

  /**
   * A scan can be slow, so it holds up no command. RocksDB's iterator sees some commit from now on,
   * and all writes from now on lie over it.
   */
  @Override
  public void scan(ByteString from, ByteString to, Visitor visitor) {
    if (CommittedView.precedes(from, to)) {
      Transaction first = open;
      var merge =
          new Merge(() -> writesSince(first, from.toByteArray(), to.toByteArray()), visitor);
      committed.scan(from, to, merge::visitCommitted);
      merge.visitWritesBefore(to.toByteArray());
    }
  }

  private Map<byte[], Optional<ByteString>> writesSince(Transaction first, byte[] from, byte[] to) {
    Map<byte[], Optional<ByteString>> writes = new TreeMap<>(KEY_ORDER);
    holding(
        lock.readLock(),
        () -> {
          for (Transaction each = first; each != null; each = each.next) {
            writes.putAll(each.writes.subMap(from, to));
          }
        });
    return writes;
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
    private final Supplier<Map<byte[], Optional<ByteString>>> source;
    private final Visitor visitor;
    private @Nullable Deque<Map.Entry<byte[], Optional<ByteString>>> writes;
    private boolean goesOn = true;

    Merge(Supplier<Map<byte[], Optional<ByteString>>> source, Visitor visitor) {
      this.source = source;
      this.visitor = visitor;
    }

    boolean visitCommitted(ByteString key, ByteString value) {
      byte[] bytes = key.toByteArray();
      visitWritesBefore(bytes);
      boolean isReplaced = !writes().isEmpty() && Arrays.equals(writes().element().getKey(), bytes);
      goesOn = goesOn && (isReplaced || visitor.visit(key, value));
      return goesOn;
    }

    void visitWritesBefore(byte[] end) {
      while (goesOn
          && !writes().isEmpty()
          && KEY_ORDER.compare(writes().element().getKey(), end) < 0) {
        Map.Entry<byte[], Optional<ByteString>> write = writes().remove();
        goesOn =
            write
                .getValue()
                .map(value -> visitor.visit(Bytes.wrap(write.getKey()), value))
                .orElse(true);
      }
    }

    /** They are taken at their first use, when RocksDB's iterator is open. */
    private Deque<Map.Entry<byte[], Optional<ByteString>>> writes() {
      if (writes == null) {
        writes = new ArrayDeque<>(source.get().entrySet());
      }
      return writes;
    }
  }
}
