package dev.hapax.sdk.volume;

import static java.util.Objects.requireNonNull;

import dev.hapax.protocol.VolumeLimits;
import dev.hapax.protocol.volume.Run;
import dev.hapax.sdk.Disk;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.TreeMap;

/** A map of the zeros in a range: the server's answer, overlaid with the pending writes. */
final class BlockMap {
  /** Each entry applies up to the next entry's block. */
  private final TreeMap<Long, Boolean> zerosFrom = new TreeMap<>();

  private final long end;

  BlockMap(List<Run> committed) {
    committed.forEach(run -> zerosFrom.put(run.getFirst(), run.getZeros()));
    end = committed.getLast().getFirst() + committed.getLast().getCount();
  }

  void overlay(Run run) {
    long from = Math.max(run.getFirst(), zerosFrom.firstKey());
    long to = Math.min(run.getFirst() + run.getCount(), end);
    if (from < to) {
      zerosFrom.put(to, requireNonNull(zerosFrom.floorEntry(to)).getValue());
      zerosFrom.subMap(from, to).clear();
      zerosFrom.put(from, run.getZeros());
    }
  }

  /** Returns the stretches between two byte positions. */
  List<Disk.Stretch> stretches(long from, long to) {
    List<Disk.Stretch> stretches = new ArrayList<>();
    zerosFrom
        .headMap(end)
        .forEach((first, zeros) -> {
          long past = Objects.requireNonNullElse(zerosFrom.higherKey(first), end);
          long length =
              Math.min(to, past * VolumeLimits.BLOCK_BYTES)
                  - Math.max(from, first * VolumeLimits.BLOCK_BYTES);
          boolean joins = !stretches.isEmpty() && stretches.getLast().zeros() == zeros;
          stretches.add(
              new Disk.Stretch(length + (joins ? stretches.removeLast().length() : 0), zeros));
        });
    return stretches;
  }
}
