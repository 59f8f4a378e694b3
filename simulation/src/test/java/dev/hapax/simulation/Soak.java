package dev.hapax.simulation;

import com.github.luben.zstd.util.Native;
import dev.hapax.simulation.world.SeededRandomness;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Runs the seeds from the first argument on, as many as the second says. One alone is traced. */
public final class Soak {
  private Soak() {}

  public static void main(String[] arguments) {
    // Seeded, the JVMs of one soak would all unpack zstd to the same file.
    Native.load();
    // Before any class of the product makes its SecureRandom.
    SeededRandomness.reseed(0);
    long first = Long.parseLong(arguments[0]);
    long count = Long.parseLong(arguments[1]);
    Consumer<String> trace = count == 1 ? System.out::println : _ -> {};
    var tally = new EventCounts();
    List<Long> failed = new ArrayList<>();
    long fingerprint = 0;

    for (long seed = first; seed < first + count; seed++) {
      try {
        Simulation.Outcome outcome = Simulation.run(seed, trace);
        tally.addAll(outcome.tally());
        fingerprint ^= outcome.fingerprint();
      } catch (AssertionError failure) {
        failed.add(seed);
        System.out.println(failure.getMessage());
        if (count == 1) {
          failure.printStackTrace(System.out);
        }
      }
    }
    System.out.printf(
        "Seeds %d to %d: %d failed %s, %d ms of CPU a seed, fingerprint %016x%n%s%n",
        first, first + count - 1, failed.size(), failed, cpuMillis() / count, fingerprint, tally);
    System.exit(failed.isEmpty() ? 0 : 1);
  }

  /** Of this thread, which carries all the simulated ones. */
  private static long cpuMillis() {
    return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() / 1_000_000;
  }
}
