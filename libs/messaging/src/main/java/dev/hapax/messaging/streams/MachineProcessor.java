package dev.hapax.messaging.streams;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.RequestIds;
import dev.hapax.messaging.internals.RecoveringStores;
import dev.hapax.messaging.internals.StreamThreads;
import dev.hapax.messaging.internals.TaskState;
import dev.hapax.messaging.state.StateMachine;
import dev.hapax.messaging.state.StateView;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a {@link StateMachine} as a Kafka Streams task. */
final class MachineProcessor implements Processor<byte[], byte[], byte[], MachineProcessor.Reply> {
  private static final Logger LOG = LoggerFactory.getLogger(MachineProcessor.class);

  /** Maintenance costs a transaction, even if it finds nothing to do. */
  private static final Duration IDLE_PERIOD = Duration.ofSeconds(2);

  private static final Duration BUSY_PERIOD = Duration.ofMillis(500);

  record Reply(int partition, byte[] bytes) {}

  private record Task(
      ProcessorContext<byte[], Reply> context,
      TaskState state,
      StateMachine machine,
      NavigableSet<Integer> partitionsOnThread) {}

  private final StateMachine.Factory factory;
  private final RecoveringStores stores;
  private final Map<Integer, StateView> committedViews;
  private @Nullable Task running;
  private @Nullable Cancellable maintenance;
  private boolean wasBehind;

  MachineProcessor(
      StateMachine.Factory factory,
      RecoveringStores stores,
      Map<Integer, StateView> committedViews) {
    this.factory = factory;
    this.stores = stores;
    this.committedViews = committedViews;
  }

  @Override
  public void init(ProcessorContext<byte[], Reply> context) {
    close();
    int partition = context.taskId().partition();
    TaskState state = stores.stateOf(context);
    running = new Task(context, state, factory.start(partition, state), StreamThreads.partitions());
    running.partitionsOnThread().add(partition);
    scheduleMaintenance(running);
    committedViews.put(partition, state.committed());
  }

  @Override
  public void process(Record<byte[], byte[]> record) {
    Task task = requireNonNull(running);
    long offset = task.context().recordMetadata().orElseThrow().offset();
    if (offset < task.state().position()) {
      // The group's offsets were lost, and the state has this command already.
      return;
    }
    // A record without a value is a read's barrier.
    if (record.value() != null) {
      apply(task, record, offset);
    }
    task.state().putPosition(offset + 1);
    scheduleMaintenance(task);
  }

  private static void apply(Task task, Record<byte[], byte[]> record, long offset) {
    int partition = task.context().taskId().partition();
    // All tasks of a thread reply on its lowest partition. Each further partition in a transaction
    // would cost three syncs, and no other thread's replies wait there.
    StateMachine.Replies replies =
        (id, reply) ->
            task.context()
                .forward(
                    new Record<>(
                        id.toByteArray(),
                        new Reply(task.partitionsOnThread().first(), reply),
                        record.timestamp()));
    ByteString id = record.key() == null ? ByteString.EMPTY : Bytes.wrap(record.key());
    RequestIds.setFrom(Stream.of(record.headers()));
    LOG.debug(
        "Applying command {} of {} partition {}",
        offset,
        task.context().applicationId(),
        partition);
    try {
      task.machine().apply(id, record.value(), replies);
    } catch (Refusal refusal) {
      if (refusal.reason() == Reason.DAMAGED || refusal.reason() == Reason.UNKNOWN_VERSION) {
        LOG.error(
            "Refused command {} of partition {}: {}", offset, partition, refusal.getMessage());
      }
      replies.send(id, refusal.encode());
    }
    RequestIds.set(Optional.empty());
  }

  private void maintain() {
    Task task = requireNonNull(running);
    // A query may have met damage. Failing the thread aborts the transaction and reopens the
    // store; on a TaskCorruptedException, Streams would commit it for the thread's other tasks.
    task.state().requireUndamaged();
    task.machine().maintain();
    task.state().endWithPosition();
    scheduleMaintenance(task);
  }

  private void scheduleMaintenance(Task task) {
    boolean behind = task.machine().isBehind();
    if (maintenance != null && wasBehind == behind) {
      return;
    }
    cancelMaintenance();
    wasBehind = behind;
    Duration period = wasBehind ? BUSY_PERIOD : IDLE_PERIOD;
    // The start is a multiple of the period, so that all tasks of a thread share one transaction.
    long nextPeriod = task.context().currentSystemTimeMs() / period.toMillis() + 1;
    maintenance =
        task.context()
            .schedule(
                Instant.ofEpochMilli(nextPeriod * period.toMillis()),
                period,
                PunctuationType.WALL_CLOCK_TIME,
                _ -> maintain());
  }

  private void cancelMaintenance() {
    if (maintenance != null) {
      maintenance.cancel();
      maintenance = null;
    }
  }

  @Override
  public void close() {
    Task task = running;
    running = null;
    cancelMaintenance();
    if (task != null) {
      committedViews.remove(task.context().taskId().partition(), task.state().committed());
      task.partitionsOnThread().remove(task.context().taskId().partition());
      task.state().close();
      task.machine().close();
    }
  }
}
