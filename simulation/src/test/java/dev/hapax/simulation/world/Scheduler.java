package dev.hapax.simulation.world;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Runs blocking code on virtual threads, one at a time, in an order that the seed decides. They are
 * carried by the platform thread that made this, the driver. A step runs one until it blocks.
 */
public final class Scheduler implements AutoCloseable {
  private static final long MAX_STEPS_PER_RUN = 5_000_000;

  /** Steps take time, so that timers also fire while threads are busy. */
  private static final long MAX_STEP_NANOS = 100_000;

  private static final int FRAMES_PER_BLOCKED_THREAD = 4;

  private final long seed;
  private final SplittableRandom order;
  private final SplittableRandom choices;
  private final Thread driver = Thread.currentThread();
  private final SimulatedClock clock = new SimulatedClock();
  private final List<SimulatedProcess> processes = new ArrayList<>();
  private final List<Actor> runnable = new ArrayList<>();
  private final List<Thread> abandoned = new ArrayList<>();
  private final SimulatedProcess main;
  private @Nullable Actor running;
  private volatile @Nullable Throwable failure;
  private long actorsStarted;
  private long steps;
  private long fingerprint;

  /** Also reseeds {@link SeededRandomness}, so only one scheduler can be in use at a time. */
  public Scheduler(long seed) {
    this.seed = seed;
    order = new SplittableRandom(seed);
    choices = order.split();
    SeededRandomness.reseed(order.nextLong());
    main = newProcess("main");
  }

  public SimulatedClock clock() {
    return clock;
  }

  public RandomGenerator random() {
    return choices;
  }

  public boolean chance(double rate) {
    return rate > 0 && choices.nextDouble() < rate;
  }

  public Duration upTo(Duration longest) {
    return Duration.ofNanos(choices.nextLong(longest.toNanos() + 1));
  }

  public SimulatedProcess newProcess(String name) {
    var process = new SimulatedProcess(this, name);
    processes.add(process);
    return process;
  }

  /** The calling actor's, or for the driver one that lasts as long as the simulation. */
  public SimulatedProcess currentProcess() {
    return running == null ? main : running.process();
  }

  public <T> CompletableFuture<T> spawn(String actor, Callable<T> work) {
    return currentProcess().spawn(actor, work);
  }

  /** Lets any other actor run first. Does nothing for the driver. */
  @SuppressWarnings("ThreadPriorityCheck") // On these threads a yield is exact, and no hint.
  public void yieldNow() {
    if (inActor()) {
      Thread.yield();
    }
  }

  /** Waits, as {@link #await} does, for simulated time to pass. */
  public void pause(Duration time) {
    var passed = new CompletableFuture<Void>();
    clock.set(currentProcess(), time, false, () -> passed.complete(null));
    await(passed);
  }

  /**
   * Blocks an actor, deaf to interrupts; the driver takes steps. Unchecked failures are unwrapped.
   */
  public <T> T await(CompletableFuture<T> future) {
    if (!inActor()) {
      runUntil(future::isDone);
    }
    try {
      return future.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException unchecked ? unchecked : e;
    }
  }

  /** Runs one actor or skips to the next timer. Returns false if nothing can run any more. */
  public boolean step() {
    if (!Thread.currentThread().equals(driver)) {
      throw new IllegalStateException("only the driver takes steps");
    }
    boolean progressed = true;
    if (runnable.isEmpty()) {
      progressed = clock.skipToNextTimer();
    } else {
      run(takeAnyRunnable());
      clock.advance(order.nextLong(MAX_STEP_NANOS));
    }
    if (failure != null) {
      throw new AssertionError(
          "seed %d failed at step %d: %s".formatted(seed, steps, failure), failure);
    }
    return progressed;
  }

  /** Fails, saying where the threads wait, if nothing can run or there is no end. */
  public void runUntil(BooleanSupplier condition) {
    for (long taken = 0; !condition.getAsBoolean(); taken++) {
      if (taken == MAX_STEPS_PER_RUN) {
        throw stuck("no end after " + taken + " steps");
      }
      if (!step()) {
        throw stuck("nothing can run");
      }
    }
  }

  public void runUntilIdle() {
    runUntil(() -> runnable.isEmpty() && clock.isIdle());
  }

  /** How often an actor has run. */
  public long steps() {
    return steps;
  }

  /** A hash of who ran when. A replay must arrive at the same. */
  public long fingerprint() {
    return fingerprint;
  }

  /** Ends every thread that is left, without running any of its code. */
  @Override
  public void close() {
    for (SimulatedProcess process : List.copyOf(processes)) {
      process.abandonThreads();
      forget(process);
    }
    cancelAbandonedTimeouts();
  }

  SimulatedProcess mainProcess() {
    return main;
  }

  boolean inActor() {
    return running != null;
  }

  boolean ownsCurrentThread() {
    Thread current = Thread.currentThread();
    Actor actor = running;
    return current.equals(driver) || (actor != null && current.equals(actor.thread()));
  }

  long nextActorNumber() {
    return actorsStarted++;
  }

  void makeRunnable(Actor actor) {
    runnable.add(actor);
  }

  void forget(SimulatedProcess process) {
    processes.remove(process);
    runnable.removeIf(actor -> actor.process().equals(process));
    clock.cancelAllOf(process);
  }

  /** Only the driver may cancel a timeout: that takes a real lock, on which an actor would park. */
  void abandon(Thread thread) {
    abandoned.add(thread);
  }

  void fail(Throwable cause) {
    if (failure == null) {
      failure = cause;
    }
  }

  private void cancelAbandonedTimeouts() {
    abandoned.forEach(VirtualThreads::cancelTimeout);
    abandoned.clear();
  }

  private Actor takeAnyRunnable() {
    int index = order.nextInt(runnable.size());
    Actor chosen = runnable.set(index, runnable.getLast());
    runnable.removeLast();
    return chosen;
  }

  private void run(Actor actor) {
    steps++;
    fingerprint = (fingerprint * 31 + actor.number()) * 31 + clock.nanos();
    running = actor;
    actor.continuation().run();
    running = null;
    cancelAbandonedTimeouts();
    if (!actor.thread().isAlive()) {
      actor.process().ended(actor);
    }
  }

  private AssertionError stuck(String why) {
    var report = new StringBuilder("seed %d: %s".formatted(seed, why));
    for (Actor actor :
        processes.stream()
            .flatMap(SimulatedProcess::actors)
            .sorted(Comparator.comparingLong(Actor::number))
            .toList()) {
      report.append("\n  ").append(actor.process()).append('/').append(actor.thread().getName());
      Arrays.stream(actor.thread().getStackTrace())
          .filter(frame -> frame.getModuleName() == null)
          .limit(FRAMES_PER_BLOCKED_THREAD)
          .forEach(frame -> report.append("\n    at ").append(frame));
    }
    return new AssertionError(report.toString());
  }
}
