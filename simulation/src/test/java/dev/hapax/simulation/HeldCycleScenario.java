package dev.hapax.simulation;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import dev.hapax.cluster.upkeep.CollectionPolicy;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.shard.ShardCommand;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * On a quiet cluster, a cycle is held at one of its commands until a write is about to commit. The
 * commit then waits for the cycle's end. Chance alone lines these races up too rarely.
 */
final class HeldCycleScenario {
  private static final CollectionPolicy WITHOUT_GRACE =
      new CollectionPolicy(Duration.ZERO, Duration.ofDays(1), 0, 0);

  private final Testbed testbed;
  private final Run run;
  private final KeyHistory key;
  private final CompletableFuture<Boolean> isHeld = new CompletableFuture<>();
  private final CompletableFuture<Boolean> mayGoOn = new CompletableFuture<>();
  private final CompletableFuture<Boolean> hasEnded = new CompletableFuture<>();

  HeldCycleScenario(Testbed testbed) {
    this.testbed = testbed;
    run = testbed.run;
    key = run.pick(testbed.model.activeKeys());
    testbed.operator.finishSplit();
  }

  /** The cycle has opened before the upload's offer, so only the parent's absence refuses it. */
  void loseParent() {
    ByteString original = testbed.pool.newDocument();
    testbed.writer.put(key, original, /* stalls= */ false);
    race(
        it -> it instanceof CatalogCommand command && command.hasCloseBelow(),
        // With stalls, the deltas reach the catalog in a hold.
        () -> testbed.writer.put(key, testbed.pool.edit(original), /* stalls= */ run.oneIn(2)),
        SimulatedTransport::restsOnParents,
        commit -> {
          testbed.writer.delete(key);
          run.tally.count(commit.hasPutHold() ? Event.PARENT_LOST_BEFORE_HOLD : Event.PARENT_LOST);
        });
  }

  /** The object is staged after the cycle has drained the queue, and stored before it opens. */
  void destageLate() {
    race(
        it -> it instanceof ShardCommand command && command.hasMarkSet(),
        () -> {
          testbed.writer.put(key, Bytes.random(Limits.TINY_BYTES + 1), /* stalls= */ false);
          testbed.operator.destageAll();
        },
        CatalogCommand::hasDestage,
        _ -> run.tally.count(Event.LATE_DESTAGING));
  }

  private void race(
      Predicate<MessageLite> holdsCycle,
      Runnable write,
      Predicate<CatalogCommand> isCommit,
      Consumer<CatalogCommand> beforeCycleGoesOn) {
    run.beforeSending =
        message -> {
          if (holdsCycle.test(message)) {
            isHeld.complete(true);
            var _ = run.scheduler.await(mayGoOn);
          } else if (isHeld.isDone()
              && !mayGoOn.isDone()
              && message instanceof CatalogCommand command
              && isCommit.test(command)) {
            beforeCycleGoesOn.accept(command);
            mayGoOn.complete(true);
            var _ = run.scheduler.await(hasEnded);
          }
        };
    CompletableFuture<Boolean> cycle =
        run.scheduler.spawn(
            "cycle", () -> hasEnded.complete(testbed.operator.collect(WITHOUT_GRACE)));
    var _ = run.scheduler.await(CompletableFuture.anyOf(isHeld, cycle));
    write.run();
    mayGoOn.complete(true);
    var _ = run.scheduler.await(cycle);
    run.beforeSending = _ -> {};
    testbed.reader.read(key);
    testbed.quieten();
  }
}
