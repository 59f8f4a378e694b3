package dev.hapax.simulation.world;

import dev.hapax.messaging.state.StateMachine;
import dev.hapax.messaging.state.StateView;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.messaging.Position;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The life of one machine: an actor that applies a partition's commands in transactions. */
final class PartitionOwner {
  private static final int MAX_COMMANDS_PER_TRANSACTION = 4;
  private static final int MAX_FAILURES_IN_A_ROW = 100;
  private static final Duration MAX_COMMIT_TIME = Duration.ofMillis(10);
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
  private StateView committedView;
  private int position;
  private boolean maintenanceDue;
  private boolean stale;
  private boolean stopping;

  private PartitionOwner(
      SimulatedLog log, Scheduler scheduler, SimulatedProcess process, LogPartition partition) {
    this.log = log;
    this.scheduler = scheduler;
    this.process = process;
    this.partition = partition;
    state = new OverlayState(partition.committed);
    committedView = partition.committed;
    position = Math.toIntExact(state.position());
  }

  static void start(
      SimulatedLog log, Scheduler scheduler, SimulatedProcess process, LogPartition partition) {
    var owner = new PartitionOwner(log, scheduler, process, partition);
    partition.owners.add(owner);
    process.start("partition-" + partition.number, owner::run);
  }

  StateView committedView() {
    return committedView;
  }

  void wake() {
    work.complete(null);
  }

  /** Takes effect after the transaction under way. */
  void stop() {
    stopping = true;
    wake();
  }

  /** Fences it at once, even in the middle of a command, and starts its successor. */
  void depose() {
    if (!stale && partition.owners.contains(this)) {
      stale = true;
      committedView = state.detach();
      scheduler.clock().set(process, scheduler.upTo(MAX_STALE_TIME), true, this::stop);
      start(log, scheduler, process, partition);
    }
  }

  private void run() {
    try (StateMachine machine = log.factory().start(partition.number, state)) {
      scheduleMaintenance();
      while (awaitWork()) {
        transact(machine);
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
    while (!stopping && !maintenanceDue && position == partition.commands.size()) {
      work = new CompletableFuture<>();
      work.join();
    }
    return !stopping;
  }

  private void transact(StateMachine machine) {
    if (position < partition.commands.size()
        && !stale
        && log.faults().strikes(LogFault.STALE_OWNER)) {
      scheduler.clock().set(process, scheduler.upTo(MAX_COMMIT_TIME), false, this::depose);
    }
    int room = 1 + scheduler.random().nextInt(MAX_COMMANDS_PER_TRANSACTION);
    for (; room > 0 && position < partition.commands.size(); room--) {
      apply(machine, partition.commands.get(position));
      scheduler.yieldNow();
    }
    if (maintenanceDue) {
      maintenanceDue = false;
      machine.maintain();
      scheduleMaintenance();
    }
    if (state.hasWrites() || !uncommittedReplies.isEmpty()) {
      scheduler.pause(scheduler.upTo(MAX_COMMIT_TIME));
      finishTransaction();
    }
  }

  private void apply(StateMachine machine, LogRecord command) {
    StateMachine.Replies replies = (id, reply) -> uncommittedReplies.add(new LogRecord(id, reply));
    try {
      // A copy, since the command may be applied again.
      machine.apply(command.requestId(), command.bytes().clone(), replies);
    } catch (Refusal refusal) {
      replies.send(command.requestId(), refusal.encode());
    }
    Position next = Position.newBuilder().setOffset(++position).build();
    state.put(StateView.POSITION_KEY, Bytes.wrap(Format.POSITION.encode(next)));
  }

  private void finishTransaction() {
    if (stale) {
      uncommittedReplies.clear();
    } else if (log.faults().strikes(LogFault.ABORT)) {
      stop();
    } else {
      state.commit();
      partition.committedUpTo(position);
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
