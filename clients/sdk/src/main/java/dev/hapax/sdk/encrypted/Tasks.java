package dev.hapax.sdk.encrypted;

import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;

/** Work that runs side by side, and whose results are taken in order. */
final class Tasks<T> {
  private final Deque<Future<T>> running = new ArrayDeque<>();
  private final int limit;
  private final Consumer<T> next;

  Tasks(int limit, Consumer<T> next) {
    this.limit = limit;
    this.next = next;
  }

  /** Hands on the results that are ready, and waits while too many are not. */
  void start(Callable<T> work) {
    var task = new FutureTask<>(work);
    running.add(task);
    Thread.ofVirtual().start(task);
    handOn(limit);
  }

  void handOnReady() {
    handOn(limit);
  }

  void handOnAll() {
    handOn(0);
  }

  private void handOn(int mayRemain) {
    while (running.size() > mayRemain || (!running.isEmpty() && running.element().isDone())) {
      next.accept(await(running.remove()));
    }
  }

  static <T> T await(Future<T> task) {
    try {
      return task.get();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof RuntimeException cause) {
        throw cause;
      }
      throw new IllegalStateException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new Refusal(Reason.UNAVAILABLE, "the upload was interrupted", e);
    }
  }
}
