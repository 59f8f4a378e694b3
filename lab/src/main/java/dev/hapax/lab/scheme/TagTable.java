package dev.hapax.lab.scheme;

import dev.hapax.lab.workload.Chunks;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import java.util.Arrays;

/**
 * The chunk that each tag stands for, which a host cannot see. Tags are numbered as they are
 * issued.
 */
public final class TagTable {
  static final int NONE = -1;

  private final Chunks chunks;
  private final IntArrayList chunkOfTag = new IntArrayList();
  private final int[] firstCopies;
  private final Long2IntOpenHashMap otherCopies = new Long2IntOpenHashMap();
  private long storedChunks;
  private long storedBytes;

  TagTable(Chunks chunks) {
    this.chunks = chunks;
    firstCopies = new int[chunks.count()];
    Arrays.fill(firstCopies, NONE);
  }

  public int tags() {
    return chunkOfTag.size();
  }

  public int chunkOf(int tag) {
    return chunkOfTag.getInt(tag);
  }

  public long storedChunks() {
    return storedChunks;
  }

  public long storedBytes() {
    return storedBytes;
  }

  /** Returns the copy's latest tag, or {@link #NONE}. */
  int tagOf(int chunk, int copy) {
    return copy == 0 ? firstCopies[chunk] : otherCopies.getOrDefault(key(chunk, copy), NONE);
  }

  /** Stores the copy under a new tag. */
  int store(int chunk, int copy) {
    storedChunks++;
    storedBytes += chunks.size(chunk);
    return tagAgain(chunk, copy);
  }

  /** Gives the copy a new tag, and stores nothing. */
  int tagAgain(int chunk, int copy) {
    int tag = tags();
    chunkOfTag.add(chunk);
    if (copy == 0) {
      firstCopies[chunk] = tag;
    } else {
      otherCopies.put(key(chunk, copy), tag);
    }
    return tag;
  }

  private static long key(int chunk, int copy) {
    return (long) copy << Integer.SIZE | chunk;
  }
}
