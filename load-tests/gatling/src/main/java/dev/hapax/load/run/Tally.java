package dev.hapax.load.run;

import dev.hapax.load.client.Failure;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.HdrHistogram.Histogram;

/** How long operations took, retries included, and how they ended. */
public final class Tally {
  private static final int MAX_PRINTED = 20;
  private static final int DIGITS = 3;

  /** The successes of one kind of operation. */
  public record Latency(long count, double p50Millis, double p99Millis, double maxMillis) {}

  private final Map<String, Histogram> micros = new TreeMap<>();
  private final Set<String> wrong = new HashSet<>();
  private final Set<String> lost = new HashSet<>();
  private long failed;
  private long refused;
  private long problems;

  /** Runs an operation, and returns what went wrong with it. */
  Optional<RuntimeException> measure(String name, Runnable operation) {
    long start = System.nanoTime();
    Optional<RuntimeException> problem = guard(name, operation);
    if (problem.isEmpty()) {
      succeeded(name, (System.nanoTime() - start) / 1000);
    }
    return problem;
  }

  /** As {@link #measure}, for work whose time is of no interest. */
  Optional<RuntimeException> guard(String name, Runnable work) {
    try {
      work.run();
      return Optional.empty();
    } catch (RuntimeException problem) {
      count(name, problem);
      return Optional.of(problem);
    }
  }

  private synchronized void succeeded(String name, long took) {
    micros.computeIfAbsent(name, _ -> new Histogram(DIGITS)).recordValue(took);
  }

  private synchronized void count(String name, RuntimeException problem) {
    if (!(problem instanceof Failure failure)) {
      failed++;
      print(name + ": " + problem);
      return;
    }
    switch (failure.kind()) {
      case WRONG -> wrong.add(failure.subject());
      case LOST -> lost.add(failure.subject());
      case UNAVAILABLE, UNEXPECTED -> failed++;
      case REFUSED -> {
        refused++;
        return;
      }
    }
    print(name + ": " + failure.subject() + ": " + failure.getMessage());
  }

  private void print(String problem) {
    if (problems++ < MAX_PRINTED) {
      System.err.println(problem);
    }
  }

  /** Returns the latency of the named operations taken together. */
  public synchronized Latency latency(String... names) {
    Histogram all = new Histogram(DIGITS);
    for (String name : names) {
      Optional.ofNullable(micros.get(name)).ifPresent(all::add);
    }
    return new Latency(
        all.getTotalCount(),
        all.getValueAtPercentile(50) / 1000.0,
        all.getValueAtPercentile(99) / 1000.0,
        all.getMaxValue() / 1000.0);
  }

  synchronized Map<String, Latency> latencies() {
    Map<String, Latency> all = new TreeMap<>();
    micros.keySet().forEach(name -> all.put(name, latency(name)));
    return all;
  }

  synchronized long wrong() {
    return wrong.size();
  }

  synchronized long lost() {
    return lost.size();
  }

  synchronized long failed() {
    return failed;
  }

  public synchronized long refused() {
    return refused;
  }
}
