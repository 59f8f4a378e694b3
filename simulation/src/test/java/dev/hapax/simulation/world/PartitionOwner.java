package dev.hapax.simulation.world;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.LogApplier;
import dev.hapax.messaging.state.StateMachine;
import dev.hapax.messaging.state.StateView;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.messaging.Position;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** The life of one machine: an actor that runs the product's {@link LogApplier} in transactions. */
final class PartitionOwner implements LogApplier.Log {
  private static final int MAX_COMMANDS_AT_ONCE = 4;
  private static final int MAX_FAILURES_IN_A_ROW = 100;
  private static final Duration MAX_COMMIT_TIME = Duration.ofMillis(10);
  private static final Duration MAX_COMMIT_INTERVAL = Duration.ofSeconds(2);
  private static final Duration MAX_HANDOVER_TIME = Duration.ofMillis(200);
  private static final Duration MAX_STALE_TIME = Duration.ofSeconds(10);
  private static final Duration PAUSE_AFTER_FAILURE = Duration.ofSeconds(1);

  private final SimulatedLog log;
  private final Scheduler scheduler;
  private final SimulatedProcess process;
  private final LogPartition partition;
  private final OverlayState state;
  private final List<LogRecord> uncommittedReplies = new ArrayList<>();

  private CompletableFuture<Void> work = new CompletableFuture<>();
  private LogApplier applier;
  private Timer commitTimer;
  private int position;
  private boolean maintenanceDue;
  private boolean commitDue;
  private boolean stale;
  private boolean stopping;

  private PartitionOwner(
      SimulatedLog log, Scheduler scheduler, SimulatedProcess process, LogPartition partition) {
    this.log = log;
    this.scheduler = scheduler;
    this.process = process;
    this.partition = partition;
    state = new OverlayState(partition.committed);
    position = Math.toIntExact(state.position());
  }

  static void start(
      SimulatedLog log, Scheduler scheduler, SimulatedProcess process, LogPartition partition) {
    var owner = new PartitionOwner(log, scheduler, process, partition);
    partition.owners.add(owner);
    process.start("partition-" + partition.number, owner::run);
  }

  StateView committedView() {
    return state.committed();
  }

  StateView answeredView() {
    return state.shown();
  }

  /** An owner that has not started yet will commit with its marker. */
  void requestCommit() {
    if (applier != null) {
      applier.requestCommit();
    }
  }

  void wake() {
    work.complete(null);
  }

  /** Takes effect after the commands under way. What they have not committed is lost. */
  void stop() {
    stopping = true;
    wake();
  }

  /** Fences it at once, even in the middle of a command, and starts its successor. */
  void depose() {
    if (!stale && partition.owners.contains(this)) {
      stale = true;
      state.detach();
      scheduler.clock().set(process, scheduler.upTo(MAX_STALE_TIME), true, this::stop);
      start(log, scheduler, process, partition);
    }
  }

  @Override
  public void appendMarker(ByteString marker) {
    log.sendMarker(partition, marker);
  }

  @Override
  public void replyOnCommit(ByteString requestId, byte[] reply) {
    log.checkReply(partition, position, reply);
    uncommittedReplies.add(new LogRecord(requestId, reply));
  }

  @Override
  public boolean replyEarly(ByteString requestId, byte[] reply) {
    log.publishEarly(partition, position, new LogRecord(requestId, reply));
    return true;
  }

  @Override
  public void setPosition(long offset) {
    Position next = Position.newBuilder().setOffset(offset).build();
    state.put(StateView.POSITION_KEY, Bytes.wrap(Format.POSITION.encode(next)));
  }

  @Override
  public void showWrites() {
    state.show();
    partition.noteProgress(this);
  }

  @Override
  public boolean hasHiddenWrites() {
    return state.hasHiddenWrites();
  }

  @Override
  public void commitSoon() {
    commitDue = true;
  }

  private void run() {
    try (StateMachine machine = log.factory().start(partition.number, state)) {
      applier = new LogApplier(machine, this);
      scheduleMaintenance();
      while (awaitWork()) {
        work();
      }
    } catch (RuntimeException e) {
      log.machineFailed(e);
      if (++partition.failuresInARow == MAX_FAILURES_IN_A_ROW) {
        throw new AssertionError("partition " + partition.number + " fails for ever", e);
      }
      scheduler.pause(PAUSE_AFTER_FAILURE);
    }
    scheduler.pause(scheduler.upTo(MAX_HANDOVER_TIME));
    partition.owners.remove(this);
    if (!stale) {
      start(log, scheduler, process, partition);
    }
  }

  private boolean awaitWork() {
    while (!stopping && !maintenanceDue && !commitDue && position == partition.commands.size()) {
      work = new CompletableFuture<>();
      work.join();
    }
    return !stopping;
  }

  private void work() {
    if (position < partition.commands.size()
        && !stale
        && log.faults().strikes(LogFault.STALE_OWNER)) {
      scheduler.clock().set(process, scheduler.upTo(MAX_COMMIT_TIME), false, this::depose);
    }
    int room = 1 + scheduler.random().nextInt(MAX_COMMANDS_AT_ONCE);
    for (; room > 0 && position < partition.commands.size(); room--) {
      LogRecord record = partition.commands.get(position);
      // A copy, since the command may be applied again.
      applier.apply(
          position, record.requestId(), record.bytes() == null ? null : record.bytes().clone());
      position++;
      scheduler.yieldNow();
    }
    if (maintenanceDue) {
      maintenanceDue = false;
      applier.maintain();
      scheduleMaintenance();
    }
    if (commitDue) {
      scheduler.pause(scheduler.upTo(MAX_COMMIT_TIME));
      finishTransaction();
    } else if (commitTimer == null && state.hasWrites()) {
      commitTimer =
          scheduler
              .clock()
              .set(
                  process,
                  scheduler.upTo(MAX_COMMIT_INTERVAL),
                  false,
                  () -> {
                    commitDue = true;
                    wake();
                  });
    }
  }

  private void finishTransaction() {
    commitDue = false;
    Optional.ofNullable(commitTimer).ifPresent(Timer::cancel);
    commitTimer = null;
    if (stale) {
      uncommittedReplies.clear();
    } else if (log.faults().strikes(LogFault.ABORT)) {
      stop();
    } else {
      state.commit();
      applier.committed();
      partition.failuresInARow = 0;
      partition.noteProgress(this);
      uncommittedReplies.forEach(log::publish);
      uncommittedReplies.clear();
      if (log.faults().strikes(LogFault.RESTART)) {
        stop();
      }
    }
  }

  private void scheduleMaintenance() {
    scheduler
        .clock()
        .set(
            process,
            log.maintenancePeriod(),
            true,
            () -> {
              maintenanceDue = true;
              wake();
            });
  }
}
