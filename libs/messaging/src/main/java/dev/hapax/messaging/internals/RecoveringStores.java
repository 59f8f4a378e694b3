package dev.hapax.messaging.internals;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;

/** Makes a service's stores, and remembers their damage after it has stopped a task. */
public final class RecoveringStores implements KeyValueBytesStoreSupplier, AutoCloseable {
  static final String METRICS_SCOPE = "rocksdb";

  private final String service;
  private final String name;
  private final Changelog changelog;
  private final Map<Integer, StoreHealth> health = new ConcurrentHashMap<>();

  /** Streams hands a task only a wrapper around its store, so the stores register here. */
  private final Map<Integer, RecoveringStore> latest = new ConcurrentHashMap<>();

  public RecoveringStores(String service, String name, Changelog changelog) {
    this.service = service;
    this.name = name;
    this.changelog = changelog;
  }

  /** Returns whether the failure comes from damage, which has been logged already. */
  public static boolean isKnownDamage(Throwable failure) {
    return StoreHealth.causeOf(failure, StoreHealth.Damaged.class) != null;
  }

  public TaskState stateOf(ProcessorContext<?, ?> task) {
    int partition = task.taskId().partition();
    return new TaskState(
        task.getStateStore(name), requireNonNull(latest.get(partition)), healthOf(partition));
  }

  private StoreHealth healthOf(int partition) {
    return health.computeIfAbsent(partition, _ -> new StoreHealth(service, partition));
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public KeyValueStore<Bytes, byte[]> get() {
    return new RecoveringStore(
        name, this::healthOf, changelog, (store, partition) -> latest.put(partition, store));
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
