package dev.hapax.messaging;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.Function;

/** Starts work on a virtual thread of its own. {@link Waiting#get} waits for the result. */
public final class Background {
  private Background() {}

  public static <T> Future<T> call(Callable<T> work) {
    var task = new FutureTask<>(work);
    Thread.ofVirtual().start(task);
    return task;
  }

  /**
   * Applies the function to all inputs side by side, and returns the results in order. The caller's
   * own thread takes the last input. Nothing is still running when this throws a failure of the
   * work.
   */
  public static <A, R> List<R> map(
      List<A> inputs, Function<A, R> work, Duration limit, String what) {
    List<FutureTask<R>> tasks =
        inputs.stream().map(it -> new FutureTask<R>(() -> work.apply(it))).toList();
    for (int i = 0; i < tasks.size(); i++) {
      if (i < tasks.size() - 1) {
        Thread.ofVirtual().start(tasks.get(i));
      } else {
        tasks.get(i).run();
      }
    }
    List<R> results = new ArrayList<>();
    RuntimeException failure = null;
    for (FutureTask<R> task : tasks) {
      try {
        results.add(Waiting.get(task, limit, what));
      } catch (RuntimeException e) {
        failure = Objects.requireNonNullElse(failure, e);
      }
    }
    if (failure != null) {
      throw failure;
    }
    return results;
  }

  public static Future<?> run(Runnable work) {
    return call(Executors.callable(work));
  }
}
