package dev.hapax.messaging.streams;

import dev.hapax.messaging.Waiting;
import dev.hapax.messaging.state.LogApplier;
import dev.hapax.messaging.state.StateView;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/** A partition of this node, as queries see it from their own threads. */
record OwnedPartition(LogApplier applier, StateView answered, StateView committed) {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  /** Returns a position past every command that has been answered, if no other node can own it. */
  long lastAnswered() {
    // Reading the position fails once the task has closed, which sends the query to the next owner.
    await(() -> answered.position() > 0 && applier.answeredUpTo().isPresent());
    return Math.max(applier.answeredUpTo().orElseThrow(), answered.position());
  }

  StateView answeredUpTo(long position) {
    await(() -> answered.position() >= position);
    return answered;
  }

  StateView committedUpTo(long position) {
    if (committed.position() < position) {
      applier.requestCommit();
      await(() -> committed.position() >= position);
    }
    return committed;
  }

  private static void await(BooleanSupplier condition) {
    Waiting.until(condition, TIMEOUT, "the partition to catch up");
  }
}
