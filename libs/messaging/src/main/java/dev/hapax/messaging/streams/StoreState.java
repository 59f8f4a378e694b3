package dev.hapax.messaging.streams;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.State;
import org.apache.kafka.streams.state.KeyValueStore;

/** Changes a Kafka Streams store, inside its task's open transaction. */
final class StoreState extends StoreView implements State {
  private final KeyValueStore<byte[], byte[]> store;

  StoreState(KeyValueStore<byte[], byte[]> store) {
    super(store);
    this.store = store;
  }

  @Override
  public void put(ByteString key, ByteString value) {
    store.put(key.toByteArray(), value.toByteArray());
  }

  @Override
  @SuppressWarnings("NullAway") // Unlike delete, putting null does not read the old value first.
  public void delete(ByteString key) {
    store.put(key.toByteArray(), null);
  }
}
