package dev.hapax.sdk.backup.create;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;

/**
 * Runs a walk's steps in order on the walk's thread, but with a delay. Meanwhile other threads read
 * the small files, which keeps the disk and the other cores busy.
 */
final class ReadAhead implements AutoCloseable {
  private static final int THREADS = 4;

  /** Steps are batched, because handing one file to a thread costs more than reading it. */
  private static final int MAX_BATCH_STEPS = 64;

  private static final int MAX_BATCH_BYTES = 1 << 20;

  /** Batches are limited, because each step may keep a file open. */
  private static final int MAX_BATCHES = 2 * THREADS;

  /** A step whose {@code prepare} runs on another thread. Only {@code run} reports failures. */
  interface Read extends Runnable {
    void prepare();

    /** Frees the step's resources after the walk has failed, whether or not the step has run. */
    void cancel();
  }

  private record Batch(List<Runnable> steps, CompletableFuture<Void> prepared) {}

  private final ExecutorService threads = Executors.newFixedThreadPool(THREADS);
  private final Deque<Batch> batches = new ArrayDeque<>();
  private List<Runnable> steps = new ArrayList<>();
  private long bytes;

  void add(Runnable step) {
    if (steps.isEmpty() && batches.isEmpty()) {
      step.run();
    } else {
      queue(step, 0);
    }
  }

  void add(Read read, long size) {
    queue(read, size);
  }

  void finish() {
    start();
    while (!batches.isEmpty()) {
      runOldest();
    }
  }

  @Override
  public void close() {
    threads.close();
    Stream.concat(batches.stream().flatMap(it -> it.steps().stream()), steps.stream())
        .forEach(step -> {
          if (step instanceof Read read) {
            read.cancel();
          }
        });
  }

  private void queue(Runnable step, long size) {
    steps.add(step);
    bytes += size;
    if (steps.size() == MAX_BATCH_STEPS || bytes >= MAX_BATCH_BYTES) {
      start();
      while (batches.size() > MAX_BATCHES
          || (!batches.isEmpty() && batches.getFirst().prepared().isDone())) {
        runOldest();
      }
    }
  }

  private void start() {
    List<Read> reads = new ArrayList<>();
    for (Runnable step : steps) {
      if (step instanceof Read read) {
        reads.add(read);
      }
    }
    batches.add(
        new Batch(
            steps,
            reads.isEmpty()
                ? CompletableFuture.completedFuture(null)
                : CompletableFuture.runAsync(() -> reads.forEach(Read::prepare), threads)));
    steps = new ArrayList<>();
    bytes = 0;
  }

  private void runOldest() {
    Batch oldest = batches.getFirst();
    oldest.prepared().join();
    oldest.steps().forEach(Runnable::run);
    batches.removeFirst();
  }
}
