package dev.hapax.enclave.call;

import java.util.LinkedHashMap;
import java.util.Optional;

/** A map that forgets its least recently used entry when it is full. */
public final class LruCache<K, V> {
  private final LinkedHashMap<K, V> entries = new LinkedHashMap<>(16, 0.75f, true);
  private final int limit;

  public LruCache(int limit) {
    this.limit = limit;
  }

  public synchronized void put(K key, V value) {
    entries.put(key, value);
    if (entries.size() > limit) {
      entries.pollFirstEntry();
    }
  }

  public synchronized Optional<V> get(K key) {
    return Optional.ofNullable(entries.get(key));
  }

  public synchronized Optional<V> remove(K key) {
    return Optional.ofNullable(entries.remove(key));
  }
}
