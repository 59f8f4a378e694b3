package dev.hapax.sdk.backup.upkeep;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.backup.Block;
import dev.hapax.protocol.backup.PackMap;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.sdk.VersionInfo;
import dev.hapax.sdk.backup.store.BackupBucket;
import dev.hapax.sdk.backup.store.Edit;
import dev.hapax.sdk.backup.store.PackCopy;
import dev.hapax.sdk.backup.store.PackFormat;
import dev.hapax.sdk.backup.store.PackReader;
import dev.hapax.sdk.backup.store.Packs;
import dev.hapax.sdk.backup.store.Repository;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Gatherers;

/** Deletes the packs that nothing needs, and rewrites those of which little is needed. */
final class Sweep {
  /** Threads are few, because each holds a pack or two in memory. */
  private static final int THREADS = 3;

  private static final int STEP_BYTES = 4 << 20;

  /** A pack, the bytes of all its copies, and those that one new copy would have. */
  private record Candidate(ByteString id, long bytes, long neededBytes) {
    long unusedBytes() {
      return bytes - neededBytes;
    }
  }

  private final BackupBucket bucket;
  private final Packs packs;
  private final PackRanges live;
  private final Consumer<String> notices;
  private final List<Candidate> chosen = new ArrayList<>();

  /** Chooses what to delete or rewrite, among the packs of runs that have ended. */
  Sweep(
      Repository repository,
      Packs packs,
      PackRanges live,
      Set<ByteString> endedRuns,
      double maxUnusedPercent) {
    this.packs = packs;
    this.live = live;
    bucket = repository.bucket();
    notices = repository.notices();
    List<Candidate> candidates =
        packs.ids().stream()
            .filter(id -> endedRuns.contains(PackFormat.runOf(id)))
            .map(this::candidateOf)
            .sorted(
                Comparator.comparingDouble(
                    it -> (double) it.neededBytes() / Math.max(1, it.bytes())))
            .toList();
    double allowed =
        candidates.stream().mapToLong(Candidate::neededBytes).sum() * maxUnusedPercent / 100;
    List<Candidate> wasteful = candidates.stream().filter(it -> it.unusedBytes() > 0).toList();
    long unused = wasteful.stream().mapToLong(Candidate::unusedBytes).sum();
    for (Candidate each : wasteful) {
      if (unused > allowed || each.unusedBytes() >= each.neededBytes()) {
        chosen.add(each);
        unused -= each.unusedBytes();
      }
    }
  }

  long bytesToFree() {
    return chosen.stream().mapToLong(Candidate::unusedBytes).sum();
  }

  /** Returns the bytes freed. Deletes come first, because a full quota stops a rewrite. */
  long run() {
    long freed = 0;
    for (boolean isDead : new boolean[] {true, false}) {
      freed +=
          chosen.stream()
              .filter(it -> (it.neededBytes() == 0) == isDead)
              .gather(
                  Gatherers.mapConcurrent(
                      THREADS, it -> isDead ? delete(packs.copiesOf(it.id())) : rewrite(it.id())))
              .mapToLong(Long::longValue)
              .sum();
    }
    return freed;
  }

  /** Leaves out locked copies, which cannot be freed. */
  private Candidate candidateOf(ByteString id) {
    long bytes =
        packs.copiesOf(id).stream()
            .map(PackCopy::object)
            .filter(it -> !BackupBucket.isLocked(it))
            .mapToLong(VersionInfo::size)
            .sum();
    return new Candidate(id, bytes, live.rangesOf(id).isEmpty() ? 0 : sizeOfCopy(id));
  }

  private int sizeOfCopy(ByteString id) {
    PackMap map = mapOf(id);
    return live.formatOf(id)
        .padded(
            PackCopy.headerFor(map).length
                + map.getLengthsList().stream().mapToInt(Integer::intValue).sum());
  }

  private PackMap mapOf(ByteString id) {
    PackMap.Builder map = PackMap.newBuilder();
    live.rangesOf(id).forEach((start, end) -> map.addOffsets(start).addLengths(end - start));
    return map.build();
  }

  private long delete(List<PackCopy> copies) {
    return copies.stream()
        .map(PackCopy::object)
        .filter(it -> !BackupBucket.isLocked(it) && bucket.delete(it))
        .mapToLong(VersionInfo::size)
        .sum();
  }

  /** Deletes only copies listed before the write, so two sweeps cannot delete each other's copy. */
  private long rewrite(ByteString id) {
    List<PackCopy> copies = packs.copiesOf(id);
    try {
      byte[] bytes = neededBytesOf(id, copies);
      packs.addRewritten(id, bytes, editsOf(id));
      return delete(copies) - bytes.length;
    } catch (Refusal refusal) {
      if (refusal.reason() != Reason.QUOTA_EXCEEDED) {
        refusal.rethrowUnlessDamage();
      }
      // If the pack is missing, another client has just rewritten or deleted it.
      if (refusal.reason() != Reason.NOT_FOUND) {
        notices.accept(
            "Left the pack %s as it is: %s".formatted(Bytes.hex(id), refusal.getMessage()));
      }
      return 0;
    }
  }

  /** Without these, the server would store whole what the old copy has as deltas. */
  private List<Edit> editsOf(ByteString id) {
    PackMap map = mapOf(id);
    List<Edit> edits = new ArrayList<>();
    int at = PackCopy.headerFor(map).length;
    for (int i = 0; i < map.getOffsetsCount(); i++) {
      int length = map.getLengths(i);
      Block earlier =
          Block.newBuilder().setPack(id).setOffset(map.getOffsets(i)).setLength(length).build();
      edits.add(new Edit(at, length, earlier));
      at += length;
    }
    return edits;
  }

  /** Requires all copies to agree, because a machine's key can add a forged copy and snapshot. */
  private byte[] neededBytesOf(ByteString id, List<PackCopy> copies) {
    PackMap map = mapOf(id);
    byte[] agreed = null;
    for (PackCopy copy : copies) {
      if (!live.rangesOf(id).entrySet().stream()
          .allMatch(it -> copy.positionOf(it.getKey(), it.getValue() - it.getKey()).isPresent())) {
        throw Refusal.damaged("one of its copies lacks a part that is needed");
      }
      byte[] bytes =
          agreed == null ? Arrays.copyOf(PackCopy.headerFor(map), sizeOfCopy(id)) : agreed.clone();
      read(copy, map, bytes);
      if (agreed != null && !Arrays.equals(agreed, bytes)) {
        throw Refusal.damaged("its copies differ");
      }
      agreed = bytes;
    }
    return requireNonNull(agreed);
  }

  private void read(PackCopy copy, PackMap map, byte[] into) {
    var reader = PackReader.withCacheOf(2 * STEP_BYTES, packs);
    int at = PackCopy.headerFor(map).length;
    for (int i = 0; i < map.getOffsetsCount(); i++) {
      long position = copy.positionOf(map.getOffsets(i), map.getLengths(i)).orElseThrow();
      for (int done = 0; done < map.getLengths(i); done += STEP_BYTES) {
        reader.copy(
            copy, position + done, into, at + done, Math.min(STEP_BYTES, map.getLengths(i) - done));
      }
      at += map.getLengths(i);
    }
  }
}
