package dev.hapax.mount.format;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;

/**
 * A backing file in memory. Of what has not been synced, a power cut keeps any blocks, in any
 * version.
 */
final class PowerCutBacking implements Backing {
  private static final int BLOCK = Layout.BLOCK;

  /** Runs after each write or truncation, and before each sync. */
  Runnable watcher = () -> {};

  /** If it gives true, that write fails after its first block. */
  BooleanSupplier isFull = () -> false;

  int syncs;
  long writtenBytes;

  private TreeMap<Long, ByteString> blocks = new TreeMap<>();
  private TreeMap<Long, ByteString> durable = new TreeMap<>();
  private long length;
  private long durableLength;

  /** A block's number and content; or a length, with null. */
  private final List<Map.Entry<Long, ByteString>> unsynced = new ArrayList<>();

  PowerCutBacking afterPowerCut(Random random) {
    var survivor = new PowerCutBacking();
    survivor.blocks = new TreeMap<>(durable);
    survivor.length = durableLength;
    int percent = random.nextInt(101);
    for (Map.Entry<Long, ByteString> change : unsynced) {
      if (random.nextInt(100) < percent) {
        if (change.getValue() == null) {
          survivor.truncate(change.getKey());
        } else {
          survivor.put(change.getKey(), change.getValue());
        }
      }
    }
    survivor.sync();
    return survivor;
  }

  NavigableMap<Long, ByteString> blocks() {
    return blocks;
  }

  @Override
  public void read(long position, ByteBuffer into) {
    for (long at = position; into.hasRemaining() && at < length; at += BLOCK) {
      blocks.getOrDefault(at / BLOCK, Bytes.wrap(new byte[BLOCK])).copyTo(into);
    }
  }

  @Override
  public void write(long position, ByteBuffer from) throws IOException {
    assertThat(position % BLOCK + from.remaining() % BLOCK).isZero();
    boolean fails = isFull.getAsBoolean();
    for (long at = position; from.hasRemaining(); at += BLOCK) {
      put(at / BLOCK, ByteString.copyFrom(from, BLOCK));
      if (fails) {
        throw new IOException("No space left on device");
      }
    }
    watcher.run();
  }

  @Override
  public long size() {
    return length;
  }

  @Override
  public void truncate(long size) {
    blocks.tailMap(size / BLOCK).clear();
    length = Math.min(length, size);
    unsynced.add(new AbstractMap.SimpleEntry<>(size, null));
    watcher.run();
  }

  @Override
  public void sync() {
    watcher.run();
    durable = new TreeMap<>(blocks);
    durableLength = length;
    unsynced.clear();
    syncs++;
  }

  @Override
  public void close() {}

  private void put(long block, ByteString bytes) {
    blocks.put(block, bytes);
    length = Math.max(length, (block + 1) * BLOCK);
    unsynced.add(Map.entry(block, bytes));
    writtenBytes += BLOCK;
  }
}
