package dev.hapax.lab.leak;

import dev.hapax.lab.scheme.Scheme;
import dev.hapax.lab.workload.Version;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The look-ups that a host saw.
 *
 * @param counts the look-ups of each tag, over all uploads
 * @param lastUpload the tags of the last upload, in order
 */
public record HostView(int[] counts, int[] lastUpload) {
  public static HostView watch(Scheme scheme, List<Version> versions) {
    int[] counts = new int[0];
    var seen = new IntArrayList();
    for (Version version : versions) {
      seen.clear();
      scheme.upload(version.chunks(), (tag, _, _) -> seen.add(tag));
      counts = Arrays.copyOf(counts, scheme.tagTable().tags());
      for (int at = 0; at < seen.size(); at++) {
        counts[seen.getInt(at)]++;
      }
    }
    return new HostView(counts, seen.toIntArray());
  }

  public long lookups() {
    return Arrays.stream(counts).asLongStream().sum();
  }

  public int mostLookups() {
    return Arrays.stream(counts).max().orElse(0);
  }

  /** Returns the Kullback-Leibler divergence from uniform counts, in bits (TED's equation 5). */
  public double divergence() {
    double lookups = (double) lookups();
    double mean = lookups / counts.length;
    double sum = Arrays.stream(counts).mapToDouble(it -> it * StrictMath.log(it / mean)).sum();
    return Math.max(0, sum / lookups / StrictMath.log(2));
  }
}
