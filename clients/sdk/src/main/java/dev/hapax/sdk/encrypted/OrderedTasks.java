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

/** Runs tasks concurrently, and delivers their results in order. */
final class OrderedTasks<T> {
  private final Deque<Future<T>> running = new ArrayDeque<>();
  private final int limit;
  private final Consumer<T> next;

  OrderedTasks(int limit, Consumer<T> next) {
    this.limit = limit;
    this.next = next;
  }

  /** Starts a task, delivers the ready results, and waits while too many tasks are running. */
  void start(Callable<T> work) {
    var task = new FutureTask<>(work);
    running.add(task);
    Thread.ofVirtual().start(task);
    deliver(limit);
  }

  void deliverReady() {
    deliver(limit);
  }

  void deliverAll() {
    deliver(0);
  }

  private void deliver(int mayRemain) {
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
