package dev.hapax.lab;

import dev.hapax.lab.workload.Chunks;
import dev.hapax.lab.workload.Version;
import dev.hapax.lab.workload.Workload;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Workloads from chunk numbers. */
public final class Workloads {
  private Workloads() {}

  public static Workload of(int[]... versions) {
    var chunks = new Chunks();
    var random = new SplittableRandom(1);
    int highest = Stream.of(versions).flatMapToInt(IntStream::of).max().orElseThrow();
    while (chunks.count() <= highest) {
      chunks.add(random.nextLong(), 8192);
    }
    return Workload.of(chunks, Stream.of(versions).map(it -> new Version("", "", it)).toList());
  }

  public static int[] range(int from, int to) {
    return IntStream.range(from, to).toArray();
  }

  public static int[] join(int[]... parts) {
    return Stream.of(parts).flatMapToInt(IntStream::of).toArray();
  }
}
