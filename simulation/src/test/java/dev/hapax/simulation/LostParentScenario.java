package dev.hapax.simulation;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import dev.hapax.cluster.upkeep.CollectionPolicy;
import dev.hapax.protocol.catalog.CatalogCommand;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * An upload's parent is deleted and collected between the comparison and the commit. The cycle has
 * opened before the upload's offer, so the upload's generation is not refused.
 */
final class LostParentScenario {
  private static final CollectionPolicy WITHOUT_GRACE =
      new CollectionPolicy(Duration.ZERO, Duration.ofDays(1), 0, 0);

  private final Testbed testbed;
  private final Run run;
  private final KeyHistory key;
  private final CompletableFuture<Boolean> hasOpened = new CompletableFuture<>();
  private final CompletableFuture<Boolean> mayClose = new CompletableFuture<>();
  private final CompletableFuture<Boolean> hasEnded = new CompletableFuture<>();

  LostParentScenario(Testbed testbed) {
    this.testbed = testbed;
    run = testbed.run;
    key = run.pick(testbed.model.activeKeys());
  }

  /** On a quiet cluster. */
  void run() {
    testbed.operator.finishSplit();
    ByteString original = testbed.pool.newDocument();
    testbed.writer.put(key, original, /* stalls= */ false);
    run.beforeSending = this::interfere;
    CompletableFuture<Boolean> cycle =
        run.scheduler.spawn(
            "cycle", () -> hasEnded.complete(testbed.operator.collect(WITHOUT_GRACE)));
    var _ = run.scheduler.await(CompletableFuture.anyOf(hasOpened, cycle));
    // With stalls, the deltas reach the catalog in a hold.
    testbed.writer.put(key, testbed.pool.edit(original), /* stalls= */ run.oneIn(2));
    mayClose.complete(true);
    var _ = run.scheduler.await(cycle);
    run.beforeSending = _ -> {};
    testbed.reader.read(key);
    testbed.quieten();
  }

  private void interfere(MessageLite message) {
    if (!(message instanceof CatalogCommand command) || mayClose.isDone()) {
      return;
    }
    if (command.hasCloseBelow()) {
      hasOpened.complete(true);
      var _ = run.scheduler.await(mayClose);
    } else if (SimulatedTransport.restsOnParents(command)) {
      testbed.writer.delete(key);
      mayClose.complete(true);
      var _ = run.scheduler.await(hasEnded);
      run.tally.count(command.hasPutHold() ? Event.PARENT_LOST_BEFORE_HOLD : Event.PARENT_LOST);
    }
  }
}
