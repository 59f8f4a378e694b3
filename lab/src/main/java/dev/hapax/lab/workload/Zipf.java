package dev.hapax.lab.workload;

import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;

/**
 * TED's synthetic workload. Every candidate chunk occurs once, which fixes the deduplication ratio,
 * and the other occurrences go to the chunk of rank i in proportion to 1 / i^skew.
 */
public record Zipf(double skew, int length, double ratio) {
  public static final int PAPER_LENGTH = 6_553_600;
  public static final double PAPER_RATIO = 10;
  private static final int CHUNK_BYTES = 8192;

  /** One sample is uploaded, and the attacker gets another. */
  public Workload generate(long seed) {
    var random = new SplittableRandom(seed);
    var chunks = new Chunks();
    double[] weightUpTo = new double[(int) Math.max(1, Math.round(length / ratio))];
    while (chunks.count() < weightUpTo.length) {
      chunks.add(random.nextLong(), CHUNK_BYTES);
    }
    Arrays.setAll(
        weightUpTo, i -> (i == 0 ? 0 : weightUpTo[i - 1]) + StrictMath.pow(i + 1.0, -skew));
    String readAs = "generated, s = " + skew + ", deduplication ratio " + ratio;
    return new Workload(
        chunks,
        List.of(new Version("Zipf sample", readAs, sample(weightUpTo, random))),
        Optional.of(new Version("another Zipf sample", readAs, sample(weightUpTo, random))));
  }

  private int[] sample(double[] weightUpTo, SplittableRandom random) {
    int[] sample = new int[length];
    Arrays.setAll(sample, i -> i < weightUpTo.length ? i : draw(weightUpTo, random));
    return IntArrays.shuffle(sample, Random.from(random));
  }

  private static int draw(double[] weightUpTo, SplittableRandom random) {
    int at = Arrays.binarySearch(weightUpTo, random.nextDouble(weightUpTo[weightUpTo.length - 1]));
    return at < 0 ? -at - 1 : at;
  }
}
