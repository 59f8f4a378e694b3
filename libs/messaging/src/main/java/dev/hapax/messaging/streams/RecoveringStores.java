package dev.hapax.messaging.streams;

import static java.util.Objects.requireNonNull;

import dev.hapax.messaging.Kafka;
import dev.hapax.messaging.Topics;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;

/** Makes a service's stores, and keeps what must outlive a task that damage has stopped. */
final class RecoveringStores implements KeyValueBytesStoreSupplier, AutoCloseable {
  static final String METRICS_SCOPE = "rocksdb";

  private final String service;
  private final Changelog changelog;
  private final Map<Integer, StoreHealth> health = new ConcurrentHashMap<>();

  private final Map<Integer, RecoveringStore> latest = new ConcurrentHashMap<>();

  RecoveringStores(Kafka kafka, Topics.Service service) {
    this.service = service.name();
    changelog = new Changelog(kafka, service);
  }

  StoreHealth healthOf(int partition) {
    return health.computeIfAbsent(partition, _ -> new StoreHealth(service, partition));
  }

  /** The one below the wrappers that Streams hands a task. */
  RecoveringStore of(int partition) {
    return requireNonNull(latest.get(partition));
  }

  @Override
  public String name() {
    return Topics.Service.STORE;
  }

  @Override
  public KeyValueStore<Bytes, byte[]> get() {
    return new RecoveringStore(
        this::healthOf, changelog, (store, partition) -> latest.put(partition, store));
  }

  @Override
  public String metricsScope() {
    return METRICS_SCOPE;
  }

  @Override
  public void close() {
    changelog.close();
  }
}
