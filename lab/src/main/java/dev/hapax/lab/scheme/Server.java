package dev.hapax.lab.scheme;

/**
 * What a server fixes for all of its zones.
 *
 * @param window chunks that are offered together
 * @param topK entries over all shards; 0 for none
 */
public record Server(int window, int shards, int topK) {
  public Server withoutTopK() {
    return new Server(window, shards, 0);
  }

  public Server withWindow(int chunks) {
    return new Server(chunks, shards, topK);
  }

  public int topKPerShard() {
    return Math.ceilDiv(topK, shards);
  }
}
