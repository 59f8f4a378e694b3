package dev.hapax.simulation.world;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SchedulerTest {
  private final Scheduler scheduler = new Scheduler(1);

  @AfterEach
  void endThreads() {
    scheduler.close();
  }

  @Test
  void aSeedReplaysAndOtherSeedsDiffer() {
    Set<List<String>> traces = new HashSet<>();
    for (int seed = 0; seed < 50; seed++) {
      List<String> trace = traceOfContendingThreads(seed);
      assertThat(traceOfContendingThreads(seed)).hasSize(12).isEqualTo(trace);
      traces.add(trace);
    }
    assertThat(traces).hasSizeGreaterThan(45);
  }

  @Test
  void timersFollowSimulatedTimeAndNotTheWallClock() {
    List<String> fired = new ArrayList<>();
    SimulatedProcess process = scheduler.currentProcess();
    process.after(Duration.ofHours(2), () -> fired.add("late"));
    process.after(Duration.ofHours(1), () -> fired.add("early"));
    process.after(Duration.ofMinutes(1), () -> fired.add("cancelled")).cancel();
    long start = scheduler.clock().millis();
    scheduler.clock().jumpWallClock(Duration.ofDays(1));

    scheduler.pause(Duration.ofMinutes(90));
    assertThat(fired).containsExactly("early");
    assertThat(scheduler.clock().millis() - start)
        .isEqualTo(Duration.ofDays(1).plusMinutes(90).toMillis());
    scheduler.runUntilIdle();
    assertThat(fired).containsExactly("early", "late");
  }

  @Test
  void aDeadlockIsReportedWithItsThreads() {
    var stuck = scheduler.spawn("waiter", () -> new CompletableFuture<String>().get());
    assertThatThrownBy(() -> scheduler.await(stuck))
        .hasMessageContainingAll("seed 1: nothing can run", "main/waiter", "SchedulerTest");
  }

  @Test
  void anUncaughtFailureOfAChildFailsTheRun() {
    scheduler
        .currentProcess()
        .start(
            "parent",
            () ->
                Thread.ofVirtual()
                    .start(() -> {
                      throw new IllegalStateException("broken");
                    }));
    assertThatThrownBy(scheduler::runUntilIdle).hasRootCauseMessage("broken");
  }

  @Test
  void aRealSleepFailsTheRun() {
    var sleeper =
        scheduler.spawn(
            "sleeper",
            () -> {
              Thread.sleep(20);
              return "awake";
            });
    assertThatThrownBy(
            () -> {
              while (!sleeper.isDone()) {
                scheduler.step();
              }
            })
        .hasMessageContaining("no seed replays");
  }

  @Test
  void aKilledProcessDoesNothingMore() {
    var effects = new AtomicInteger();
    SimulatedProcess victim = scheduler.newProcess("victim");
    var parent =
        victim.spawn(
            "parent",
            () -> {
              Thread.ofVirtual()
                  .start(() -> {
                    while (true) {
                      effects.incrementAndGet();
                      scheduler.yieldNow();
                    }
                  });
              try {
                return new CompletableFuture<String>().get();
              } finally {
                effects.incrementAndGet();
              }
            });
    victim.after(Duration.ofHours(1), effects::incrementAndGet);
    scheduler.runUntil(() -> effects.get() == 5);

    victim.kill();

    assertThat(scheduler.step()).isFalse();
    assertThat(effects).hasValue(5);
    assertThat(parent).isCancelled();
  }

  @Test
  void aProcessThatKillsItselfStopsThere() {
    var wentOn = new AtomicBoolean();
    scheduler
        .newProcess("victim")
        .start(
            "suicide",
            () -> {
              scheduler.currentProcess().kill();
              wentOn.set(true);
            });
    scheduler.runUntilIdle();
    assertThat(wentOn).isFalse();
  }

  @Test
  void threadsLeftInTimedWaitsAreCollected() {
    List<WeakReference<Thread>> threads = new ArrayList<>();
    try (var other = new Scheduler(2)) {
      var _ =
          other.spawn(
              "waiter",
              () -> {
                threads.add(new WeakReference<>(Thread.currentThread()));
                return new Semaphore(0).tryAcquire(1, TimeUnit.HOURS);
              });
      other.runUntilIdle();
    }
    await()
        .until(() -> {
          System.gc();
          return threads.getFirst().refersTo(null);
        });
  }

  /** Uses threads as the product does: they are started plainly and wait with real time-outs. */
  private static List<String> traceOfContendingThreads(long seed) {
    List<String> trace = new ArrayList<>();
    var permits = new Semaphore(2);
    var lock = new ReentrantLock();
    try (var scheduler = new Scheduler(seed)) {
      scheduler.await(
          scheduler.spawn(
              "parent",
              () -> {
                List<FutureTask<Boolean>> children = new ArrayList<>();
                for (String name : List.of("a", "b", "c", "d", "e", "f")) {
                  children.add(
                      new FutureTask<>(() -> {
                        trace.add(name + permits.tryAcquire(1, TimeUnit.HOURS));
                        lock.lock();
                        try {
                          scheduler.yieldNow();
                          return trace.add(name);
                        } finally {
                          lock.unlock();
                          permits.release();
                        }
                      }));
                  Thread.ofVirtual().start(children.getLast());
                }
                for (FutureTask<Boolean> child : children) {
                  child.get(1, TimeUnit.HOURS);
                }
                return trace;
              }));
    }
    return trace;
  }
}
