package dev.hapax.messaging.streams;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.RequestIds;
import dev.hapax.messaging.Topics;
import dev.hapax.messaging.state.StateMachine;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.stream.Stream;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a {@link StateMachine} as a Kafka Streams task. */
final class MachineProcessor implements Processor<byte[], byte[], byte[], MachineProcessor.Reply> {
  private static final Logger LOG = LoggerFactory.getLogger(MachineProcessor.class);

  /** A round costs a transaction, even if it finds nothing to do. */
  private static final Duration IDLE_PERIOD = Duration.ofSeconds(2);

  private static final Duration BUSY_PERIOD = Duration.ofMillis(500);

  /**
   * The partitions whose tasks share this thread, and so its transaction. All answer on the lowest:
   * each partition in a transaction costs three syncs, and no other thread's replies wait there.
   */
  private static final ThreadLocal<NavigableSet<Integer>> ON_THREAD =
      ThreadLocal.withInitial(ConcurrentSkipListSet::new);

  record Reply(int partition, byte[] bytes) {}

  private record Running(
      ProcessorContext<byte[], Reply> context,
      StoreHealth health,
      StoreState state,
      CommittedView view,
      StateMachine machine,
      NavigableSet<Integer> neighbours) {}

  private final StateMachine.Factory factory;
  private final RecoveringStores stores;
  private final Map<Integer, CommittedView> committedViews;
  private @Nullable Running running;
  private @Nullable Cancellable rounds;
  private boolean hurrying;

  MachineProcessor(
      StateMachine.Factory factory,
      RecoveringStores stores,
      Map<Integer, CommittedView> committedViews) {
    this.factory = factory;
    this.stores = stores;
    this.committedViews = committedViews;
  }

  @Override
  public void init(ProcessorContext<byte[], Reply> context) {
    close();
    KeyValueStore<byte[], byte[]> store = context.getStateStore(Topics.Service.STORE);
    int partition = context.taskId().partition();
    StoreHealth health = stores.healthOf(partition);
    var view = new CommittedView(store.readOnly(IsolationLevel.READ_COMMITTED), health);
    var state = new StoreState(store, stores.of(partition), view, health);
    running =
        new Running(context, health, state, view, factory.start(partition, state), ON_THREAD.get());
    running.neighbours().add(partition);
    scheduleRounds(running);
    committedViews.put(partition, view);
  }

  @Override
  public void process(Record<byte[], byte[]> record) {
    Running task = requireNonNull(running);
    long offset = task.context().recordMetadata().orElseThrow().offset();
    if (offset < task.state().position()) {
      // Only if the group's offsets were lost: the state knows better.
      return;
    }
    // A record without a value is a read's barrier.
    if (record.value() != null) {
      apply(task, record, offset);
    }
    task.state().putPosition(offset + 1);
    scheduleRounds(task);
  }

  private static void apply(Running task, Record<byte[], byte[]> record, long offset) {
    int partition = task.context().taskId().partition();
    StateMachine.Replies replies =
        (id, reply) ->
            task.context()
                .forward(
                    new Record<>(
                        id.toByteArray(),
                        new Reply(task.neighbours().first(), reply),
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
    Running task = requireNonNull(running);
    // A query may have met damage. Failing the thread aborts the transaction and reopens the
    // store; on a TaskCorruptedException, Streams would commit it for the thread's other tasks.
    task.health().requireSound();
    task.machine().maintain();
    task.state().endWithPosition();
    scheduleRounds(task);
  }

  private void scheduleRounds(Running task) {
    boolean behind = task.machine().isBehind();
    if (rounds != null && hurrying == behind) {
      return;
    }
    stopRounds();
    hurrying = behind;
    Duration period = hurrying ? BUSY_PERIOD : IDLE_PERIOD;
    // On the clock's own beat, so that all of a thread's tasks share their rounds' transaction.
    long beat = task.context().currentSystemTimeMs() / period.toMillis() + 1;
    rounds =
        task.context()
            .schedule(
                Instant.ofEpochMilli(beat * period.toMillis()),
                period,
                PunctuationType.WALL_CLOCK_TIME,
                _ -> maintain());
  }

  private void stopRounds() {
    if (rounds != null) {
      rounds.cancel();
      rounds = null;
    }
  }

  @Override
  public void close() {
    Running task = running;
    running = null;
    stopRounds();
    if (task != null) {
      committedViews.remove(task.context().taskId().partition(), task.view());
      task.neighbours().remove(task.context().taskId().partition());
      task.view().close();
      task.machine().close();
    }
  }
}
