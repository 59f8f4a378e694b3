package dev.hapax.messaging.internals;

import static dev.hapax.protocol.Bytes.wrap;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.StateView;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;
import org.jspecify.annotations.Nullable;

/** Reads what a task has committed, from any thread. */
final class CommittedView implements StateView {
  /**
   * This is the last key of every store. Streams ends an iterator at an unreadable block as if the
   * data ended there, so only a scan that sees a key past its range is known to be whole.
   */
  static final ByteString END_MARKER = ByteString.copyFrom(new byte[] {(byte) 0xff});

  private final ReadOnlyKeyValueStore<Bytes, byte[]> store;
  private final StoreHealth health;
  private final ReadWriteLock closing = new ReentrantReadWriteLock();
  private boolean closed;

  CommittedView(ReadOnlyKeyValueStore<Bytes, byte[]> store, StoreHealth health) {
    this.store = store;
    this.health = health;
  }

  static boolean precedes(ByteString key, ByteString other) {
    return dev.hapax.protocol.Bytes.compare(key, other) < 0;
  }

  @Override
  public @Nullable ByteString get(ByteString key) {
    byte[] value = read(() -> store.get(keyOf(key)));
    return value == null ? null : wrap(value);
  }

  @Override
  public void scan(ByteString from, ByteString to, Visitor visitor) {
    ByteString end = precedes(to, END_MARKER) ? to : END_MARKER;
    if (precedes(from, end) && !read(() -> scanReachesItsEnd(from, end, visitor))) {
      throw health.report("a scan met an unreadable block");
    }
  }

  /** Waits for the reads in flight: Streams would free RocksDB's memory under them. */
  void close() {
    closing.writeLock().lock();
    try {
      closed = true;
    } finally {
      closing.writeLock().unlock();
    }
  }

  private boolean scanReachesItsEnd(ByteString from, ByteString to, Visitor visitor) {
    try (KeyValueIterator<Bytes, byte[]> range = store.range(keyOf(from), keyOf(END_MARKER))) {
      while (range.hasNext()) {
        KeyValue<Bytes, byte[]> entry = range.next();
        ByteString key = wrap(entry.key.get());
        if (!precedes(key, to) || !visitor.visit(key, wrap(entry.value))) {
          return true;
        }
      }
      return false;
    }
  }

  private static Bytes keyOf(ByteString key) {
    return Bytes.wrap(key.toByteArray());
  }

  private <T> T read(Supplier<T> reader) {
    closing.readLock().lock();
    try {
      if (closed) {
        throw new InvalidStateStoreException("the task has closed");
      }
      return reader.get();
    } catch (ProcessorStateException e) {
      throw health.diagnose(e);
    } finally {
      closing.readLock().unlock();
    }
  }
}
