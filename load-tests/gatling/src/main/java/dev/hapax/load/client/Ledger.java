package dev.hapax.load.client;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** A growing list of objects that many clients share. */
public final class Ledger {
  private final List<StoredObject> objects = new ArrayList<>();

  public synchronized void add(StoredObject object) {
    objects.add(object);
  }

  public synchronized int size() {
    return objects.size();
  }

  /** Counts on from the start when {@code index} is past the end. */
  public synchronized StoredObject get(long index) {
    return objects.get(Math.floorMod(index, objects.size()));
  }

  public StoredObject any() {
    return get(ThreadLocalRandom.current().nextLong());
  }
}
