package dev.hapax.simulation.world;

import dev.hapax.messaging.state.StateView;
import dev.hapax.protocol.Refusal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** What outlives a partition's owners: its commands and its committed state. */
final class LogPartition {
  private static final Duration READ_TIMEOUT = Duration.ofSeconds(30);

  private record Reader(
      long end, boolean needsCommit, CompletableFuture<Optional<StateView>> view) {}

  final int number;
  final List<LogRecord> commands = new ArrayList<>();
  final CommittedState committed = new CommittedState();

  /** The last is the true owner. Any before it are stale. */
  final List<PartitionOwner> owners = new ArrayList<>();

  /** Since the last commit. */
  int failuresInARow;

  /** The replies that have gone out early, by the offset of their command. */
  final Map<Integer, byte[]> earlyReplies = new HashMap<>();

  /** The latest state that a query can have seen, even if its owner has died since. */
  StateView answered = committed;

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

  void noteProgress(PartitionOwner owner) {
    if (owner.answeredView().position() >= answered.position()) {
      answered = owner.answeredView();
    }
    readers.forEach(
        reader -> viewFor(reader).ifPresent(it -> reader.view().complete(Optional.of(it))));
    readers.removeIf(reader -> reader.view().isDone());
  }

  /** Waits until some owner, stale or not, has passed all that is in the log by now. */
  StateView freshView(boolean needsCommit) {
    var reader = new Reader(commands.size(), needsCommit, new CompletableFuture<>());
    Optional<StateView> view = viewFor(reader);
    if (view.isEmpty()) {
      readers.add(reader);
      if (needsCommit) {
        owners.getLast().requestCommit();
      }
      Timer timeout =
          scheduler
              .currentProcess()
              .after(READ_TIMEOUT, () -> reader.view().complete(Optional.empty()));
      view = scheduler.await(reader.view());
      timeout.cancel();
    }
    return view.orElseThrow(
        () -> Refusal.unavailable("gave up waiting for the partition to catch up"));
  }

  StateView viewOfAnyOwner(boolean needsCommit) {
    PartitionOwner owner = owners.get(scheduler.random().nextInt(owners.size()));
    return needsCommit ? owner.committedView() : owner.answeredView();
  }

  private Optional<StateView> viewFor(Reader reader) {
    Stream<StateView> views =
        reader.needsCommit()
            ? Stream.of(committed)
            : owners.stream().map(PartitionOwner::answeredView);
    return views.filter(it -> it.position() >= reader.end()).findFirst();
  }
}
