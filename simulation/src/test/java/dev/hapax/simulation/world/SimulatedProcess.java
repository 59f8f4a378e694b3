package dev.hapax.simulation.world;

import java.time.Duration;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Threads and timers that die together. A virtual thread belongs to its starter's process. */
public final class SimulatedProcess {
  private final Scheduler scheduler;
  private final String name;
  private final Thread.Builder threads = VirtualThreads.builderOn(this::becameRunnable);
  private final IdentityHashMap<Runnable, Actor> actors = new IdentityHashMap<>();
  private final Map<Long, CompletableFuture<?>> unfinished = new TreeMap<>();
  private long spawned;
  private volatile boolean alive = true;

  SimulatedProcess(Scheduler scheduler, String name) {
    this.scheduler = scheduler;
    this.name = name;
  }

  /** The future gets the result or the exception, and is cancelled by a kill. */
  public <T> CompletableFuture<T> spawn(String actor, Callable<T> work) {
    var result = new CompletableFuture<T>();
    if (!alive) {
      result.cancel(false);
      return result;
    }
    long number = spawned++;
    unfinished.put(number, result);
    start(
        actor,
        () -> {
          try {
            result.complete(work.call());
          } catch (Exception e) {
            result.completeExceptionally(e);
          }
          unfinished.remove(number);
        });
    return result;
  }

  /** Whatever the work throws fails the simulation. */
  public void start(String actor, Runnable work) {
    threads.name(actor).start(work);
  }

  /** Starts the work as an actor once the time has passed. */
  public Timer after(Duration delay, Runnable work) {
    return scheduler.clock().set(this, delay, false, () -> start("timer", work));
  }

  /**
   * As with SIGKILL, its threads never run again: no finally block runs and no lock is released. If
   * the caller is one of them, this does not return.
   */
  public void kill() {
    abandonThreads();
    scheduler.forget(this);
    List<CompletableFuture<?>> orphans = List.copyOf(unfinished.values());
    unfinished.clear();
    orphans.forEach(result -> result.cancel(false));
    if (scheduler.inActor() && scheduler.currentProcess().equals(this)) {
      new CompletableFuture<Void>().join();
    }
  }

  public boolean isAlive() {
    return alive;
  }

  /** Leaves them to the garbage collector. Interrupts would not end a join or a lock's wait. */
  void abandonThreads() {
    alive = false;
    actors.values().forEach(actor -> scheduler.abandon(actor.thread()));
    actors.clear();
  }

  void ended(Actor actor) {
    actors.remove(actor.continuation());
  }

  Stream<Actor> actors() {
    return actors.values().stream();
  }

  private void becameRunnable(Runnable continuation) {
    if (!alive) {
      return;
    }
    if (!scheduler.ownsCurrentThread()) {
      scheduler.fail(
          new IllegalStateException(
              "a thread of %s was woken by %s, which no seed replays: a real sleep or time-out, or a contended monitor?"
                  .formatted(name, Thread.currentThread().getName())));
      return;
    }
    scheduler.makeRunnable(actors.computeIfAbsent(continuation, this::adopt));
  }

  private Actor adopt(Runnable continuation) {
    Thread thread = VirtualThreads.threadOf(continuation);
    thread.setUncaughtExceptionHandler((_, failure) -> scheduler.fail(failure));
    return new Actor(scheduler.nextActorNumber(), this, thread, continuation);
  }

  @Override
  public String toString() {
    return name;
  }
}
