package dev.hapax.lab.scheme;

/**
 * What a server fixes for all of its zones.
 *
 * @param window chunks that are offered together
 * @param topK entries over all shards; 0 for none
 */
public record ServerSettings(int window, int shards, int topK) {
  public ServerSettings withoutTopK() {
    return new ServerSettings(window, shards, 0);
  }

  public ServerSettings withWindow(int chunks) {
    return new ServerSettings(chunks, shards, topK);
  }

  public int topKPerShard() {
    return Math.ceilDiv(topK, shards);
  }
}
