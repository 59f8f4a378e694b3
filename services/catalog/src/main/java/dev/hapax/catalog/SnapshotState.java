package dev.hapax.catalog;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.State;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.Partition;
import dev.hapax.protocol.catalog.SnapshotValue;
import dev.hapax.protocol.failure.Reason;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The state as commands see it. While a snapshot is open it keeps what each changed key held
 * before, so that a checkpoint can read one moment of the partition, a page at a time, while writes
 * go on.
 */
final class SnapshotState implements State {
  private final State state;
  private Partition partition;

  SnapshotState(State state) {
    this.state = state;
    partition = CatalogTables.partition(state);
  }

  Partition partition() {
    return partition;
  }

  void update(UnaryOperator<Partition.Builder> change) {
    partition = change.apply(partition.toBuilder()).build();
    CatalogTables.PARTITION.put(state, ByteString.EMPTY, partition);
  }

  /** Opens a snapshot and closes the previous one, whose reader then fails. */
  void open(long number, Purges purges) {
    if (number <= partition.getSnapshot()) {
      throw new Refusal(Reason.CONFLICT, "a later checkpoint has begun");
    }
    drop(purges);
    update(it -> it.setSnapshot(number).setSnapshotOpen(true));
  }

  void close(long number, Purges purges) {
    requireOpen(partition, number);
    drop(purges);
  }

  static void requireOpen(Partition partition, long number) {
    if (!partition.getSnapshotOpen() || partition.getSnapshot() != number) {
      throw new Refusal(Reason.CONFLICT, "a later checkpoint has begun");
    }
  }

  @Override
  public void put(ByteString key, ByteString value) {
    beforeChange(key);
    state.put(key, value);
  }

  @Override
  public void delete(ByteString key) {
    beforeChange(key);
    state.delete(key);
  }

  @Override
  public @Nullable ByteString get(ByteString key) {
    return state.get(key);
  }

  @Override
  public void scan(ByteString from, ByteString to, Visitor visitor) {
    state.scan(from, to, visitor);
  }

  private void drop(Purges purges) {
    if (partition.getSnapshotOpen()) {
      update(it -> it.setSnapshotOpen(false));
      purges.purge(CatalogTables.SHADOWS.keyOf(Bytes.of(partition.getSnapshot())));
    }
  }

  private void beforeChange(ByteString key) {
    if (!CatalogTables.isCheckpointed(key)) {
      return;
    }
    if (partition.getChangedAfter() != partition.getSnapshot()) {
      update(it -> it.setChangedAfter(it.getSnapshot()));
    }
    ByteString shadowKey = Bytes.of(partition.getSnapshot()).concat(key);
    if (partition.getSnapshotOpen() && CatalogTables.SHADOWS.find(state, shadowKey).isEmpty()) {
      SnapshotValue.Builder shadow = SnapshotValue.newBuilder();
      Optional.ofNullable(state.get(key)).ifPresent(shadow::setValue);
      CatalogTables.SHADOWS.put(state, shadowKey, shadow.build());
    }
  }
}
