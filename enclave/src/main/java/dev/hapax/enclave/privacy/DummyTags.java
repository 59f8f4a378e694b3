package dev.hapax.enclave.privacy;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.random.RandomGenerator;

/**
 * The tags for dummy look-ups. A made-up tag would stand out, since it is never found and never
 * written. So dummies are real tags of the epoch, drawn from a sample with a long-tailed
 * distribution. The sample's head changes slowly and passes for the most frequent chunks. Every
 * other new tag spends a while in the tail, so the host can trust no count.
 */
public final class DummyTags<T> {
  private static final int TAGS_PER_ZONE = 256 * 1024;
  private static final int MOST_TAGS_PER_SHARD = 64 * 1024;
  private static final int TAIL_PER_HEAD = 32;

  /** The size of a byte string with a shared tag and a private tag. */
  private static final int BYTES_PER_TAG = 88;

  /** A draw may hit a tag that is already in the batch, so each dummy gets several draws. */
  private static final int DRAWS_PER_DUMMY = 8;

  private final int percent;
  private final int capacity;
  private final RandomGenerator random;
  private final List<T> sample = new ArrayList<>();

  /** The last batch's dummies, and their places in the sample. */
  private Map<T, Integer> drawn = Map.of();

  private long seen;

  public DummyTags(int percent, int shards, RandomGenerator random) {
    this.percent = percent;
    this.random = random;
    capacity = capacityFor(shards);
  }

  public static long bytesFor(int shards) {
    return (long) capacityFor(shards) * BYTES_PER_TAG;
  }

  /**
   * Returns the dummies for a batch of so many writes. None of them is among the real tags. While
   * the sample is small, there are fewer than the zone asks for.
   */
  public Set<T> drawFor(Collection<T> realTags, int writes) {
    int wanted = (int) (((long) writes * percent + random.nextInt(100)) / 100);
    Set<T> real = new HashSet<>(realTags);
    drawn = new HashMap<>();
    for (int draws = DRAWS_PER_DUMMY * Math.min(wanted, sample.size());
        draws > 0 && drawn.size() < wanted;
        draws--) {
      // Place i is drawn in proportion to 1 / i.
      int place = (int) StrictMath.pow(sample.size() + 1, random.nextDouble()) - 1;
      if (!real.contains(sample.get(place))) {
        drawn.put(sample.get(place), place);
      }
    }
    return drawn.keySet();
  }

  /** Replaces a dummy that was not found. It has been collected, and would stand out next time. */
  public void missed(T dummy) {
    Integer place = drawn.get(dummy);
    if (place != null) {
      sample.set(place, sample.get(random.nextInt(sample.size())));
    }
  }

  /**
   * Samples a real tag after its look-up. A full sample takes only new tags, or it would favour the
   * chunks that are frequent already.
   */
  public void sample(T tag, boolean isNew) {
    if (!isNew && sample.size() == capacity) {
      return;
    }
    // The head is a uniform sample of all tags seen.
    long place = random.nextLong(++seen);
    int head = capacity / TAIL_PER_HEAD;
    if (sample.size() < capacity) {
      sample.add(tag);
      Collections.swap(sample, (int) place, sample.size() - 1);
    } else {
      sample.set(place < head ? (int) place : random.nextInt(head, capacity), tag);
    }
  }

  private static int capacityFor(int shards) {
    return Math.min(MOST_TAGS_PER_SHARD, TAGS_PER_ZONE / shards);
  }
}
