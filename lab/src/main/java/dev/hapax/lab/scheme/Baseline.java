package dev.hapax.lab.scheme;

import dev.hapax.lab.workload.Chunks;
import java.util.Arrays;
import java.util.function.UnaryOperator;

/** Encryption before deduplication: the host sees every occurrence, in stream order. */
public final class Baseline implements Scheme {
  private static final int FRESH_KEY = -1;

  private final TagTable tagTable;

  /** This maps a version's chunks to the key of each occurrence. */
  private final UnaryOperator<int[]> keying;

  private Baseline(Chunks chunks, UnaryOperator<int[]> keying) {
    tagTable = new TagTable(chunks);
    this.keying = keying;
  }

  public static Scheme convergent(Chunks chunks) {
    return new Baseline(chunks, version -> new int[version.length]);
  }

  public static Scheme randomKeys(Chunks chunks) {
    return new Baseline(chunks, version -> Arrays.stream(version).map(_ -> FRESH_KEY).toArray());
  }

  public static Scheme minHash(Chunks chunks) {
    return new Baseline(chunks, new MinHashKeys(chunks)::of);
  }

  @Override
  public void upload(int[] version, Host host) {
    int[] keys = keying.apply(version);
    for (int at = 0; at < version.length; at++) {
      host.lookUp(tagFor(version[at], keys[at]), at, 0);
    }
  }

  @Override
  public TagTable tagTable() {
    return tagTable;
  }

  private int tagFor(int chunk, int key) {
    if (key == FRESH_KEY) {
      return tagTable.store(chunk, 0);
    }
    int tag = tagTable.tagOf(chunk, key);
    return tag == TagTable.NONE ? tagTable.store(chunk, key) : tag;
  }
}
