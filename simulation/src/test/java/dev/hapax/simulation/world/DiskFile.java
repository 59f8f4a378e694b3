package dev.hapax.simulation.world;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.random.RandomGenerator;

/** A file's content, as it is seen and as it is on the platter. */
final class DiskFile implements DiskNode {
  private sealed interface Change {}

  private record Write(int position, byte[] bytes) implements Change {}

  private record Truncation(int size) implements Change {}

  private final List<Change> unsynced = new ArrayList<>();
  private byte[] durable = new byte[0];

  /** All zeros past the size. */
  private byte[] visible = new byte[0];

  private int size;

  int size() {
    return size;
  }

  int read(ByteBuffer target, long position) {
    if (position >= size) {
      return -1;
    }
    int count = Math.min(target.remaining(), size - (int) position);
    target.put(visible, (int) position, count);
    return count;
  }

  void write(int position, byte[] bytes) {
    change(new Write(position, bytes));
  }

  void truncate(int newSize) {
    change(new Truncation(newSize));
  }

  void sync() {
    durable = Arrays.copyOf(visible, size);
    unsynced.clear();
  }

  void cutPower(RandomGenerator random, double survivalRate) {
    if (unsynced.isEmpty()) {
      return;
    }
    visible = durable.clone();
    size = durable.length;
    for (Change change : unsynced) {
      if (random.nextDouble() < survivalRate) {
        apply(change instanceof Write write && random.nextBoolean() ? torn(write, random) : change);
      }
    }
    sync();
  }

  /** Only a start arrives. The file's new length may arrive without the rest, as zeros. */
  private Write torn(Write write, RandomGenerator random) {
    byte[] start = Arrays.copyOf(write.bytes(), random.nextInt(write.bytes().length + 1));
    if (random.nextBoolean()) {
      growTo(write.position() + write.bytes().length);
    }
    return new Write(write.position(), start);
  }

  private void change(Change change) {
    unsynced.add(change);
    apply(change);
  }

  private void apply(Change change) {
    switch (change) {
      case Write(int position, byte[] bytes) -> {
        growTo(position + bytes.length);
        System.arraycopy(bytes, 0, visible, position, bytes.length);
      }
      case Truncation(int newSize) -> {
        int end = Math.min(size, newSize);
        Arrays.fill(visible, end, size, (byte) 0);
        size = end;
      }
    }
  }

  private void growTo(int end) {
    if (end > visible.length) {
      visible = Arrays.copyOf(visible, Math.max(end, 2 * visible.length));
    }
    size = Math.max(size, end);
  }
}
