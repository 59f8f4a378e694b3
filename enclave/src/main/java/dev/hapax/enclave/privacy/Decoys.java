package dev.hapax.enclave.privacy;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.random.RandomGenerator;

/**
 * Dummy look-ups. A made-up tag would give itself away, since it is never found and never written.
 * So these are real tags of the epoch, drawn from an even sample of it, and a few of them far more
 * often than the rest: to a host that counts, they look like the most frequent chunks.
 */
public final class Decoys<T> {
  private static final int SAMPLE_SIZE = 2048;

  /** For tags of 16 bytes in byte strings. */
  public static final int BYTES = SAMPLE_SIZE * 72;

  private final int percent;
  private final RandomGenerator random;
  private final List<T> sample = new ArrayList<>();
  private long seen;

  public Decoys(int percent, RandomGenerator random) {
    this.percent = percent;
    this.random = random;
  }

  /**
   * Returns the dummies for a batch of so many writes, none of them among its real tags. There are
   * fewer than asked for while the epoch has too few tags.
   */
  public Set<T> mixInto(Collection<T> realTags, int writes) {
    int wanted = (int) (((long) writes * percent + random.nextInt(100)) / 100);
    Set<T> taken = new HashSet<>(realTags);
    Set<T> dummies = new HashSet<>();
    int untried = 0;
    while (dummies.size() < wanted && untried < sample.size()) {
      // Place i is drawn in proportion to 1 / i. One that is taken yields to the first free one.
      T tag = sample.get((int) Math.pow(sample.size() + 1, random.nextDouble()) - 1);
      while (taken.contains(tag) && untried < sample.size()) {
        tag = sample.get(untried++);
      }
      if (taken.add(tag)) {
        dummies.add(tag);
      }
    }
    return dummies;
  }

  /**
   * Takes each real tag after its look-up. Once the sample is full only new ones enter, or it would
   * favour the chunks that are frequent already.
   */
  public void saw(T tag, boolean isNew) {
    if (!isNew && sample.size() == SAMPLE_SIZE) {
      return;
    }
    long place = random.nextLong(++seen);
    if (sample.size() < SAMPLE_SIZE) {
      sample.add(tag);
      Collections.swap(sample, (int) place, sample.size() - 1);
    } else if (place < SAMPLE_SIZE) {
      sample.set((int) place, tag);
    }
  }
}
