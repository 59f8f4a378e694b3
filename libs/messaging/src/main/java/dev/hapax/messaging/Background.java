package dev.hapax.messaging;

import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/** Starts work on a virtual thread of its own. {@link Waiting#get} waits for the result. */
public final class Background {
  private Background() {}

  public static <T> Future<T> call(Callable<T> work) {
    var task = new FutureTask<>(work);
    Thread.ofVirtual().start(task);
    return task;
  }

  public static Future<?> run(Runnable work) {
    return call(Executors.callable(work));
  }
}
