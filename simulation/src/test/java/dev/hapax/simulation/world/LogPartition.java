package dev.hapax.simulation.world;

import dev.hapax.messaging.state.StateView;
import dev.hapax.protocol.Refusal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** What outlives a partition's owners: its commands and its committed state. */
final class LogPartition {
  private static final Duration READ_TIMEOUT = Duration.ofSeconds(30);

  private record Reader(long end, CompletableFuture<Boolean> caughtUp) {}

  final int number;
  final List<LogRecord> commands = new ArrayList<>();
  final CommittedState committed = new CommittedState();

  /** The last is the true owner. Any before it are stale. */
  final List<PartitionOwner> owners = new ArrayList<>();

  /** Since the last commit. */
  int failuresInARow;

  private final Scheduler scheduler;
  private final List<Reader> readers = new ArrayList<>();

  LogPartition(Scheduler scheduler, int number) {
    this.scheduler = scheduler;
    this.number = number;
  }

  void append(LogRecord command) {
    commands.add(command);
    owners.forEach(PartitionOwner::wake);
  }

  void committedUpTo(long position) {
    failuresInARow = 0;
    readers.stream()
        .filter(reader -> reader.end() <= position)
        .forEach(reader -> reader.caughtUp().complete(true));
    readers.removeIf(reader -> reader.caughtUp().isDone());
  }

  /** Waits until all that is in the log by now has been committed. */
  StateView freshView() {
    if (committed.position() < commands.size()) {
      var caughtUp = new CompletableFuture<Boolean>();
      readers.add(new Reader(commands.size(), caughtUp));
      Timer timeout =
          scheduler.currentProcess().after(READ_TIMEOUT, () -> caughtUp.complete(false));
      if (!scheduler.await(caughtUp)) {
        throw Refusal.unavailable("gave up waiting for the partition to catch up");
      }
      timeout.cancel();
    }
    return committed;
  }

  StateView viewOfAnyOwner() {
    return owners.get(scheduler.random().nextInt(owners.size())).committedView();
  }
}
