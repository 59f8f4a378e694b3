package dev.hapax.simulation.world;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.StateMachine;
import dev.hapax.messaging.state.StateView;
import dev.hapax.protocol.Bytes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Stands in for Kafka and Kafka Streams around the state machines of one partitioned service. */
public final class SimulatedLog {
  private static final Duration SHORT_DELAY = Duration.ofSeconds(1);

  private final Scheduler scheduler;
  private final String name;
  private final LogFaults faults;
  private final AwaitedReplies replies;
  private final List<LogPartition> partitions = new ArrayList<>();
  private final List<RuntimeException> machineFailures = new ArrayList<>();
  private StateMachine.Factory factory;
  private Duration maintenancePeriod = Duration.ofMillis(500);
  private SimulatedProcess machines;
  private boolean hasRepeatableReplies;
  private int replayedAfterReply;

  /** The machines are made as the scheduler runs, each on its partition's actor. */
  public SimulatedLog(
      Scheduler scheduler, String name, int partitionCount, StateMachine.Factory factory) {
    this.scheduler = scheduler;
    this.name = name;
    this.factory = factory;
    faults = new LogFaults(scheduler);
    replies = new AwaitedReplies(scheduler);
    for (int number = 0; number < partitionCount; number++) {
      partitions.add(new LogPartition(scheduler, number));
    }
    machines = startMachines();
  }

  /** Sends under a random request id, and expects a reply to that. */
  public CompletableFuture<byte[]> send(int partition, byte[] command) {
    ByteString requestId = Bytes.randomId();
    CompletableFuture<byte[]> reply = expect(requestId);
    send(partition, requestId, command);
    return reply;
  }

  /** Never blocks. Unless a fault delays it, the command is in the log on return. */
  public void send(int partition, ByteString requestId, byte[] command) {
    LogPartition target = partitions.get(partition);
    var sent = new LogRecord(requestId, command.clone());
    Duration delay = Duration.ZERO;
    if (faults.strikes(LogFault.LONG_DELAY)) {
      delay = faults.drawLongDelay();
    } else if (faults.strikes(LogFault.DELAY)) {
      delay = scheduler.upTo(SHORT_DELAY);
    }
    append(target, sent, delay);
    if (faults.strikes(LogFault.REPEAT)) {
      append(target, sent, delay.plus(faults.drawLongDelay()));
    }
  }

  /** The first reply from now on, or after a minute a refusal as unavailable. */
  public CompletableFuture<byte[]> expect(ByteString requestId) {
    return replies.expect(requestId);
  }

  /** Runs the query on the caller's thread. Unless it is fresh, a stale owner may answer it. */
  public byte[] ask(int partition, boolean fresh, Function<StateView, byte[]> query) {
    return ask(partition, fresh, /* needsCommit= */ false, query);
  }

  public byte[] ask(
      int partition, boolean fresh, boolean needsCommit, Function<StateView, byte[]> query) {
    scheduler.yieldNow();
    LogPartition target = partitions.get(partition);
    byte[] answer =
        query.apply(fresh ? target.freshView(needsCommit) : target.viewOfAnyOwner(needsCommit));
    scheduler.yieldNow();
    return answer;
  }

  /** For checks between steps: a live view, with no waiting and no effect on the run. */
  public StateView committed(int partition) {
    return partitions.get(partition).committed;
  }

  /** Like {@link #committed}, but with the commands that have been answered early. */
  public StateView answered(int partition) {
    return partitions.get(partition).answered;
  }

  /** Fails the run if a replay answers a command otherwise than an early reply did. */
  public void requireRepeatableReplies() {
    hasRepeatableReplies = true;
  }

  /** Returns how many commands were applied again after an early reply. */
  public int replayedAfterReply() {
    return replayedAfterReply;
  }

  public int partitions() {
    return partitions.size();
  }

  /** Adds empty partitions until there are so many. */
  public void grow(int count) {
    while (partitions.size() < count) {
      partitions.add(new LogPartition(scheduler, partitions.size()));
      PartitionOwner.start(this, scheduler, machines, partitions.getLast());
    }
  }

  public LogFaults faults() {
    return faults;
  }

  /** What machines threw, apart from refusals of commands. Each aborted a transaction. */
  public List<RuntimeException> machineFailures() {
    return List.copyOf(machineFailures);
  }

  /** For the machines that are made from now on. */
  public void useFactory(StateMachine.Factory factory) {
    this.factory = factory;
  }

  /** Idle time costs two steps per period and partition, so long waits want a long period. */
  public void setMaintenancePeriod(Duration period) {
    maintenancePeriod = period;
  }

  /** Closes the machine after its current commands, and makes it anew. */
  public void restart(int partition) {
    partitions.get(partition).owners.getLast().stop();
  }

  /** Hands the partition to a new machine now. The old one runs on, stale, for some seconds. */
  public void depose(int partition) {
    partitions.get(partition).owners.getLast().depose();
  }

  /** Kills all machines wherever they are, without closing them, and starts new ones. */
  public void crash() {
    SimulatedProcess old = machines;
    machines = startMachines();
    old.kill();
  }

  /** A crash that also loses all state and all commands, even those on their way. */
  public void wipe() {
    partitions.replaceAll(old -> new LogPartition(scheduler, old.number));
    crash();
  }

  StateMachine.Factory factory() {
    return factory;
  }

  Duration maintenancePeriod() {
    return maintenancePeriod;
  }

  void machineFailed(RuntimeException failure) {
    machineFailures.add(failure);
  }

  void sendMarker(LogPartition target, ByteString marker) {
    Duration delay = faults.strikes(LogFault.DELAY) ? scheduler.upTo(SHORT_DELAY) : Duration.ZERO;
    append(target, new LogRecord(marker, null), delay);
  }

  void checkReply(LogPartition partition, int offset, byte[] reply) {
    byte[] early = partition.earlyReplies.get(offset);
    replayedAfterReply += early == null ? 0 : 1;
    if (early != null && hasRepeatableReplies && !Arrays.equals(early, reply)) {
      throw new AssertionError(name + " has answered command " + offset + " in two ways");
    }
  }

  void publishEarly(LogPartition partition, int offset, LogRecord reply) {
    partition.earlyReplies.put(offset, reply.bytes());
    publish(reply);
  }

  void publish(LogRecord reply) {
    if (!faults.strikes(LogFault.LOST_REPLY)) {
      replies.deliver(reply);
    }
  }

  private void append(LogPartition target, LogRecord command, Duration delay) {
    if (delay.isZero()) {
      target.append(command);
    } else {
      // Not the sender's timer: a command on its way outlives the process that sent it.
      scheduler.clock().set(scheduler.mainProcess(), delay, false, () -> target.append(command));
    }
  }

  private SimulatedProcess startMachines() {
    SimulatedProcess process = scheduler.newProcess(name);
    for (LogPartition partition : partitions) {
      partition.owners.clear();
      PartitionOwner.start(this, scheduler, process, partition);
    }
    return process;
  }
}
