package dev.hapax.messaging.internals;

import dev.hapax.messaging.state.StateView;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.ObjIntConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.errors.TaskCorruptedException;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.internals.RocksDBStore;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteBatchInterface;

/** A task's RocksDB. If its files cannot be trusted it opens empty, and Streams restores it. */
final class RecoveringStore extends RocksDBStore {
  /** Streams has no batched read, and does not share its handle. */
  private static final VarHandle DATABASE = databaseField();

  private final IntFunction<StoreHealth> healthOf;
  private final Changelog changelog;

  /** The open transaction has written these keys, so RocksDB does not have them yet. */
  private final Set<Bytes> uncommittedKeys = new HashSet<>();

  private final ObjIntConsumer<RecoveringStore> opened;
  private final BatchReader batches = new BatchReader();
  private volatile Consumer<Runnable> aroundCommit = Runnable::run;
  private int partition;

  /** At this time the store was last known to follow its changelog without a gap. */
  private volatile long lastWriteMillis = System.currentTimeMillis();

  RecoveringStore(
      String name,
      IntFunction<StoreHealth> healthOf,
      Changelog changelog,
      ObjIntConsumer<RecoveringStore> opened) {
    super(name, RecoveringStores.METRICS_SCOPE);
    this.opened = opened;
    this.healthOf = healthOf;
    this.changelog = changelog;
  }

  @Override
  public void init(StateStoreContext context, StateStore root) {
    partition = context.taskId().partition();
    lastWriteMillis = System.currentTimeMillis();
    try {
      open(context, root);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    try {
      writeEndMarker();
      requireResumable();
      opened.accept(this, partition);
    } catch (RuntimeException e) {
      RuntimeException failure = health().diagnose(e);
      // The store is registered by now, so Streams must close it and open it again.
      throw health().isDamaged() ? new TaskCorruptedException(Set.of(context.taskId())) : failure;
    }
  }

  @Override
  public synchronized void put(Bytes key, byte @Nullable [] value) {
    uncommittedKeys.add(key);
    super.put(key, value);
  }

  /** Returns null for each key that is missing. */
  synchronized List<byte @Nullable []> getAll(List<byte[]> keys) {
    List<byte @Nullable []> values;
    try {
      values = batches.read((RocksDB) DATABASE.get(this), keys, key -> get(Bytes.wrap(key)));
    } catch (RocksDBException e) {
      throw health().diagnose(new ProcessorStateException(e));
    }
    for (int i = 0; i < keys.size() && !uncommittedKeys.isEmpty(); i++) {
      Bytes key = Bytes.wrap(keys.get(i));
      if (uncommittedKeys.contains(key)) {
        values.set(i, get(key));
      }
    }
    return values;
  }

  /** Has each commit run through the function, which must run the commit that it is given. */
  void aroundCommits(Consumer<Runnable> wrapper) {
    aroundCommit = wrapper;
  }

  /**
   * Kafka has committed the transaction by now. The wrapper waits for reads, so it runs without
   * this store's lock.
   */
  @Override
  @SuppressWarnings("UnsynchronizedOverridesSynchronized")
  public void commit(Map<TopicPartition, Long> changelogOffsets) {
    aroundCommit.accept(() -> writeTransaction(changelogOffsets));
    StreamThreads.noteCommit();
  }

  /** A compaction that meets damage in the background makes every later write fail. */
  private synchronized void writeTransaction(Map<TopicPartition, Long> changelogOffsets) {
    try {
      super.commit(changelogOffsets);
      uncommittedKeys.clear();
    } catch (RuntimeException e) {
      throw health().diagnose(e);
    }
  }

  @Override
  public void write(WriteBatchInterface batch) {
    long gap = Math.abs(System.currentTimeMillis() - lastWriteMillis);
    lastWriteMillis = System.currentTimeMillis();
    if (changelog.mayForgetWithin(Duration.ofMillis(gap)) && hasNoOwnWrites()) {
      // A standby stays open while it is cut off from Kafka, so the check at its start cannot see
      // what it has missed.
      requireResumable();
    }
    try {
      super.write(batch);
    } catch (RocksDBException e) {
      throw health().diagnose(new ProcessorStateException(e));
    }
  }

  private synchronized boolean hasNoOwnWrites() {
    return uncommittedKeys.isEmpty();
  }

  private void open(StateStoreContext context, StateStore root) throws IOException {
    Path folder = context.stateDir().toPath();
    // Offsets live inside RocksDB. Streams would let this file of older versions override them.
    Files.deleteIfExists(folder.resolve(".checkpoint"));
    if (!health().isDamaged()) {
      try {
        super.init(context, root);
        return;
      } catch (ProcessorStateException e) {
        RuntimeException failure = health().diagnose(e);
        if (!health().isDamaged()) {
          throw failure;
        }
      }
    }
    Utils.delete(folder.resolve("rocksdb").toFile());
    health().wiped();
    super.init(context, root);
  }

  /**
   * The marker goes straight into RocksDB, because queries need it at once and the changelog must
   * not have it.
   */
  private void writeEndMarker() {
    try (var batch = new WriteBatch()) {
      addToBatch(KeyValue.pair(CommittedView.END_MARKER.toByteArray(), new byte[0]), batch);
      write(batch);
    } catch (RocksDBException e) {
      throw new ProcessorStateException(e);
    }
  }

  private void requireResumable() {
    TopicPartition log = changelog.partition(partition);
    @Nullable Long offset = committedOffset(log);
    if (offset == null || offset < 0) {
      if (!isEmpty()) {
        throw health().report("it has data but no place in its changelog");
      }
      return;
    }
    byte[] position = get(Bytes.wrap(StateView.POSITION_KEY.toByteArray()));
    if (position == null || !changelog.holdsPosition(log, offset, position)) {
      throw health().report("it ends on a record that its changelog no longer has");
    }
  }

  private boolean isEmpty() {
    try (KeyValueIterator<Bytes, byte[]> all = all()) {
      return all.hasNext()
          && all.next().key.equals(Bytes.wrap(CommittedView.END_MARKER.toByteArray()));
    }
  }

  private static VarHandle databaseField() {
    try {
      return MethodHandles.privateLookupIn(RocksDBStore.class, MethodHandles.lookup())
          .findVarHandle(RocksDBStore.class, "db", RocksDB.class);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("this version of Kafka Streams keeps its RocksDB elsewhere", e);
    }
  }

  private StoreHealth health() {
    return healthOf.apply(partition);
  }
}
