package dev.hapax.lab.scheme;

/** A way to deduplicate, reduced to the tags that it shows its host. */
public interface Scheme {
  /** Sees every look-up, in order. */
  interface Host {
    /** A batch is named by its shard and by its window's position in the upload. */
    void lookUp(int tag, int window, int shard);
  }

  void upload(int[] version, Host host);

  TagTable tagTable();
}
