package dev.hapax.sdk.volume;

import dev.hapax.protocol.VolumeLimits;
import dev.hapax.protocol.volume.Run;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes that are committed together. Later ones replace earlier ones. It is not thread-safe. */
final class Batch {
  /** Stands for a block of zeros. Like every block, it is never changed. */
  static final byte[] ZEROS = new byte[VolumeLimits.BLOCK_BYTES];

  private static final int MAX_BLOCKS = VolumeLimits.MAX_WRITE_BYTES / VolumeLimits.BLOCK_BYTES;

  /** Regions are limited, as the server holds the pages above each 16 MiB that a write touches. */
  private static final int MAX_REGIONS = 512;

  final long startedNanos = System.nanoTime();

  private final TreeMap<Long, byte[]> blocks = new TreeMap<>();

  /** Ranges of zeros, from first to end. They do not touch, and {@link #blocks} overrides them. */
  private final TreeMap<Long, Long> zeros = new TreeMap<>();

  private final Set<Long> regions = new HashSet<>();

  /** An upper bound on the number of runs. */
  private int runs;

  boolean isEmpty() {
    return blocks.isEmpty() && zeros.isEmpty();
  }

  boolean isFull() {
    return blocks.size() == MAX_BLOCKS || isScattered();
  }

  /** Returns the block's bytes, or null if the batch has no write to it. */
  byte @Nullable [] get(long block) {
    byte[] bytes = blocks.get(block);
    return bytes == null && isInZeros(block) ? ZEROS : bytes;
  }

  void put(long block, byte[] bytes) {
    if (blocks.put(block, bytes) == null) {
      regions.add(block / MAX_BLOCKS);
      runs +=
          isInZeros(block)
              ? 2
              : blocks.containsKey(block - 1) || blocks.containsKey(block + 1) ? 0 : 1;
    }
  }

  void zero(long first, long end) {
    SortedMap<Long, byte[]> within = blocks.subMap(first, end);
    Map.Entry<Long, Long> before = zeros.floorEntry(first);
    boolean extendsOne = before != null && before.getValue() >= first;
    runs += extendsOne && within.isEmpty() ? 0 : 2;
    within.clear();
    regions.addAll(List.of(first / MAX_BLOCKS, (end - 1) / MAX_BLOCKS));
    long from = before != null && extendsOne ? before.getKey() : first;
    SortedMap<Long, Long> joined = zeros.subMap(from, true, end, true);
    long to = joined.isEmpty() ? end : Math.max(end, joined.lastEntry().getValue());
    joined.clear();
    zeros.put(from, to);
  }

  /** Applies a write in the form of {@link #runs} and {@link #blocks}. */
  void putAll(List<Run> written, List<byte[]> data) {
    Iterator<byte[]> next = data.iterator();
    for (Run run : written) {
      long end = run.getFirst() + run.getCount();
      if (run.getZeros()) {
        zero(run.getFirst(), end);
      } else {
        LongStream.range(run.getFirst(), end).forEach(block -> put(block, next.next()));
      }
    }
  }

  /** Adds the later batch's ranges of zeros, as far as there is room. */
  void takeZerosOf(Batch later) {
    later.zeros.forEach((first, end) -> {
      if (!isScattered()) {
        zero(first, end);
      }
    });
  }

  /** Returns the runs in order. Those that are not zeros take their data from {@link #blocks}. */
  List<Run> runs() {
    List<Run.Builder> data = new ArrayList<>();
    for (long block : blocks.keySet()) {
      if (!data.isEmpty() && data.getLast().getFirst() + data.getLast().getCount() == block) {
        data.getLast().setCount(data.getLast().getCount() + 1);
      } else {
        data.add(Run.newBuilder().setFirst(block).setCount(1));
      }
    }
    List<Run> all = new ArrayList<>(data.stream().map(Run.Builder::build).toList());
    zeros.forEach((first, end) -> {
      long from = first;
      for (long taken :
          Stream.concat(blocks.subMap(first, end).keySet().stream(), Stream.of(end)).toList()) {
        if (taken > from) {
          all.add(Run.newBuilder().setFirst(from).setCount(taken - from).setZeros(true).build());
        }
        from = taken + 1;
      }
    });
    all.sort(Comparator.comparingLong(Run::getFirst));
    return all;
  }

  List<byte[]> blocks() {
    return List.copyOf(blocks.values());
  }

  SortedMap<Long, byte[]> byBlock() {
    return blocks;
  }

  /** Returns the ranges of zeros, as a map from first block to end. */
  Map<Long, Long> zeros() {
    return zeros;
  }

  private boolean isScattered() {
    return runs > VolumeLimits.MAX_RUNS - 2 || regions.size() >= MAX_REGIONS;
  }

  private boolean isInZeros(long block) {
    Map.Entry<Long, Long> range = zeros.floorEntry(block);
    return range != null && block < range.getValue();
  }
}
