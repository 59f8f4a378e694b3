package dev.hapax.messaging.streams;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.StateView;
import dev.hapax.protocol.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;
import org.jspecify.annotations.Nullable;

/** Reads a Kafka Streams store. */
class StoreView implements StateView {
  private final ReadOnlyKeyValueStore<byte[], byte[]> store;

  StoreView(ReadOnlyKeyValueStore<byte[], byte[]> store) {
    this.store = store;
  }

  @Override
  public @Nullable ByteString get(ByteString key) {
    byte[] value = store.get(key.toByteArray());
    return value == null ? null : Bytes.wrap(value);
  }

  @Override
  public void scan(ByteString from, ByteString to, Visitor visitor) {
    if (ByteString.unsignedLexicographicalComparator().compare(from, to) >= 0) {
      return;
    }
    try (KeyValueIterator<byte[], byte[]> range =
        store.range(from.toByteArray(), to.toByteArray())) {
      while (range.hasNext()) {
        KeyValue<byte[], byte[]> entry = range.next();
        ByteString key = Bytes.wrap(entry.key);
        // Streams includes the upper bound.
        if (key.equals(to) || !visitor.visit(key, Bytes.wrap(entry.value))) {
          return;
        }
      }
    }
  }
}
