package dev.hapax.messaging.streams;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.RequestIds;
import dev.hapax.messaging.internals.IdlePolling;
import dev.hapax.messaging.internals.RecoveringStores;
import dev.hapax.messaging.internals.StreamThreads;
import dev.hapax.messaging.internals.TaskState;
import dev.hapax.messaging.state.LogApplier;
import dev.hapax.messaging.state.StateMachine;
import dev.hapax.protocol.Bytes;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.function.BiConsumer;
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

  /** An open transaction is held in memory three times, and is replayed after a crash. */
  private static final long MAX_UNCOMMITTED_BYTES = 4 << 20;

  record Reply(int partition, byte[] bytes) {}

  /** What the tasks of a service share. */
  record Shared(
      StateMachine.Factory machines,
      RecoveringStores stores,
      Map<Integer, OwnedPartition> owned,
      Mailboxes mailboxes,
      BiConsumer<Integer, ByteString> appendMarker) {}

  private record Task(
      ProcessorContext<byte[], Reply> context,
      TaskState state,
      StateMachine machine,
      OwnedPartition owned,
      NavigableSet<Integer> partitionsOnThread) {}

  private final Shared shared;
  private @Nullable Task running;
  private @Nullable Cancellable maintenance;
  private @Nullable Cancellable nextCommit;
  private boolean wasBehind;

  MachineProcessor(Shared shared) {
    this.shared = shared;
  }

  @Override
  public void init(ProcessorContext<byte[], Reply> context) {
    close();
    int partition = context.taskId().partition();
    TaskState state = shared.stores().stateOf(context);
    StateMachine machine = shared.machines().start(partition, state);
    var applier = new LogApplier(machine, new TaskLog(context, state, partition));
    state.onCommit(() -> {
      cancelNextCommit();
      applier.committed();
    });
    var owned = new OwnedPartition(applier, state.answered(), state.committed());
    running = new Task(context, state, machine, owned, StreamThreads.partitions());
    running.partitionsOnThread().add(partition);
    scheduleMaintenance(running);
    shared.owned().put(partition, owned);
  }

  @Override
  public void process(Record<byte[], byte[]> record) {
    Task task = requireNonNull(running);
    long offset = task.context().recordMetadata().orElseThrow().offset();
    if (offset < task.state().position()) {
      // The group's offsets were lost, and the state has this command already.
      return;
    }
    RequestIds.setFrom(Stream.of(record.headers()));
    if (record.value() != null && LOG.isDebugEnabled()) {
      LOG.debug(
          "Applying command {} of {} partition {}",
          offset,
          task.context().applicationId(),
          task.context().taskId().partition());
    }
    ByteString key = record.key() == null ? ByteString.EMPTY : Bytes.wrap(record.key());
    task.owned().applier().apply(offset, key, record.value());
    RequestIds.set(Optional.empty());
    if (task.state().uncommittedBytes() > MAX_UNCOMMITTED_BYTES) {
      task.context().commit();
    }
    scheduleMaintenance(task);
  }

  private void maintain() {
    Task task = requireNonNull(running);
    // A query may have met damage. Failing the thread aborts the transaction and reopens the
    // store; on a TaskCorruptedException, Streams would commit it for the thread's other tasks.
    task.state().requireUndamaged();
    task.owned().applier().maintain();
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

  private void cancelNextCommit() {
    if (nextCommit != null) {
      nextCommit.cancel();
      nextCommit = null;
    }
  }

  @Override
  public void close() {
    Task task = running;
    running = null;
    cancelMaintenance();
    cancelNextCommit();
    if (task != null) {
      shared.owned().remove(task.context().taskId().partition(), task.owned());
      task.partitionsOnThread().remove(task.context().taskId().partition());
      task.state().close();
      task.machine().close();
    }
  }

  private final class TaskLog implements LogApplier.Log {
    private final ProcessorContext<byte[], Reply> context;
    private final TaskState state;
    private final int partition;

    TaskLog(ProcessorContext<byte[], Reply> context, TaskState state, int partition) {
      this.context = context;
      this.state = state;
      this.partition = partition;
    }

    @Override
    public void appendMarker(ByteString marker) {
      shared.appendMarker().accept(partition, marker);
    }

    /**
     * All tasks of a thread reply on its lowest partition. Each further partition in a transaction
     * would cost three syncs, and no other thread's replies wait there.
     */
    @Override
    public void replyOnCommit(ByteString requestId, byte[] reply) {
      int lowest = requireNonNull(running).partitionsOnThread().first();
      context.forward(
          new Record<>(
              requestId.toByteArray(), new Reply(lowest, reply), context.currentSystemTimeMs()));
    }

    @Override
    public boolean replyEarly(ByteString requestId, byte[] reply) {
      return shared.mailboxes().offer(requestId, reply);
    }

    @Override
    public void setPosition(long offset) {
      state.putPosition(offset);
    }

    @Override
    public void showWrites() {
      state.showWrites();
    }

    @Override
    public boolean hasHiddenWrites() {
      return state.hasHiddenWrites();
    }

    @Override
    public void commitSoon() {
      long wait = IdlePolling.BETWEEN_COMMITS.minus(StreamThreads.sinceLastCommit()).toMillis();
      if (wait <= 0) {
        context.commit();
      } else if (nextCommit == null) {
        nextCommit =
            context.schedule(
                Duration.ofMillis(wait), PunctuationType.WALL_CLOCK_TIME, _ -> context.commit());
      }
    }
  }
}
