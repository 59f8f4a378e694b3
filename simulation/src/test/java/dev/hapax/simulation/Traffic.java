package dev.hapax.simulation;

import com.google.protobuf.ByteString;
import dev.hapax.simulation.world.SimulatedProcess;
import dev.hapax.simulation.world.Timer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** One period in which clients, operators and faults all run at once. */
final class Traffic {
  private static final int REQUESTS = 20;
  private static final int OPERATORS = 2;
  private static final int ACTIONS_PER_OPERATOR = 2;

  /**
   * A job whose end was never recorded would otherwise block others for as long as the clock is
   * back.
   */
  private static final Duration OPERATORS_PATIENCE = Duration.ofSeconds(100);

  private final Testbed testbed;
  private final Run run;
  private final List<CompletableFuture<?>> actors = new ArrayList<>();
  private final SimulatedProcess outside;
  private boolean stopped;

  Traffic(Testbed testbed) {
    this.testbed = testbed;
    run = testbed.run;
    outside = run.scheduler.currentProcess();
  }

  void start() {
    testbed.faultInjector.storm();
    run.overtaker = Optional.of(new OvertakingCycles(testbed, this));
    Duration pace = run.setup.pace();
    for (int client = 0; client < run.setup.clients(); client++) {
      repeat(REQUESTS / run.setup.clients(), pace, this::request);
    }
    for (int operator = 0; operator < OPERATORS; operator++) {
      repeat(ACTIONS_PER_OPERATOR, pace.multipliedBy(3), this::operate);
    }
    for (int node = run.random.nextInt(3); node > 0; node--) {
      repeat(4, pace.multipliedBy(2), testbed.operator::dropSurplus);
    }
    for (int node = run.setup.stagingRate() > 0 ? 2 : 0; node > 0; node--) {
      repeat(4, pace.multipliedBy(2), testbed.operator::destage);
    }
    if (run.stormy) {
      repeat(run.random.nextInt(3), pace.multipliedBy(4), testbed.faultInjector::strike);
      repeat(run.random.nextInt(2), pace.multipliedBy(6), this::takeOver);
    }
  }

  /** What has begun goes on. */
  void stop() {
    stopped = true;
    run.overtaker = Optional.empty();
  }

  /** Blocks the caller, of whatever process, while the action runs as part of this traffic. */
  void interpose(Runnable action) {
    CompletableFuture<Boolean> done =
        outside.spawn(
            "interposed",
            () -> {
              action.run();
              return true;
            });
    actors.add(done);
    var _ = run.scheduler.await(done.exceptionally(_ -> false));
  }

  void awaitEnd() {
    while (!actors.isEmpty()) {
      CompletableFuture<?> actor = actors.removeFirst();
      while (!actor.isDone()) {
        var impatient = new CompletableFuture<Void>();
        Timer timer =
            run.scheduler
                .currentProcess()
                .after(OPERATORS_PATIENCE, () -> impatient.complete(null));
        var _ = run.scheduler.await(CompletableFuture.anyOf(actor, impatient));
        timer.cancel();
        if (!actor.isDone() && run.stormy) {
          testbed.operator.cancelJobs();
        }
      }
      var _ = run.scheduler.await(actor);
    }
    stop();
  }

  private void repeat(int times, Duration longestPause, Runnable action) {
    actors.add(
        run.scheduler.spawn(
            "traffic",
            () -> {
              for (int done = 0; done < times; done++) {
                run.pauseUpTo(longestPause);
                if (!stopped) {
                  action.run();
                }
              }
              return true;
            }));
  }

  private void request() {
    TenantModel account =
        run.oneIn(10) ? run.pick(testbed.model.accounts) : run.pick(testbed.model.activeAccounts());
    KeyHistory key = run.pick(account.keys);
    switch (run.random.nextInt(17)) {
      case 0, 1, 2, 3 -> testbed.writer.delete(key);
      case 4, 5 -> {
        testbed.writer.copy(run.pick(account.keys), key);
        testbed.reader.read(key);
      }
      case 6, 7 ->
          testbed.requests.attempt(
              "upload in parts",
              key,
              node -> new MultipartUpload(run, testbed.pool, node, key).run());
      case 8 -> testbed.reader.readRange(key);
      case 9 -> testbed.reader.read(key);
      case 10 -> putVersions(key);
      default -> testbed.writer.put(key, testbed.pool.draw(), !run.oneIn(4));
    }
  }

  /** The keys are numbered, so a version may have its parent under the key before its own. */
  private void putVersions(KeyHistory first) {
    KeyHistory key = first;
    ByteString version = testbed.pool.newDocument();
    for (int left = run.random.nextInt(2, 4); left > 0; left--) {
      testbed.writer.put(key, version, run.oneIn(2));
      version = testbed.pool.edit(version);
      key = run.oneIn(4) ? run.pick(key.account.keys) : key;
    }
  }

  private void operate() {
    if (testbed.operator.doAnything()) {
      testbed.reader.readAll();
    }
  }

  private void takeOver() {
    testbed.operator.cancelJobs();
    if (!stopped) {
      operate();
    }
  }
}
