package dev.hapax.dedup.task;

import com.google.protobuf.ByteString;
import dev.hapax.dedup.shard.ShardTables;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.ContainerIds;
import dev.hapax.protocol.shard.ContainerRecord;
import dev.hapax.protocol.shard.Cursor;
import dev.hapax.protocol.shard.DataKey;
import dev.hapax.protocol.shard.SegmentRecord;
import dev.hapax.protocol.shard.ShardTask;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Picks the containers that are worth rewriting, and moves what they still hold into one. */
final class Compaction {
  private static final long SMALL_BYTES = 2 << 20;
  private static final long TARGET_BYTES = 8 << 20;

  /** A manifest counts this many times, which keeps the new directory within a Kafka record. */
  private static final int MANIFEST_WEIGHT = 16;

  private static final int ENTRY_BYTES = 80;
  private static final int CONTAINERS_PER_STEP = 500;
  private static final int SEGMENTS_PER_STEP = 20_000;

  private record Candidate(
      ByteString id, Map<ByteString, SegmentRecord> segments, boolean wasteful) {}

  private final TaskStep step;
  private final ShardTask.Compact policy;
  private final List<Candidate> group = new ArrayList<>();
  private long weight;

  Compaction(TaskStep step, ShardTask.Compact policy) {
    this.step = step;
    this.policy = policy;
  }

  static void countOlder(TaskStep step, DataKey key, Cursor cursor) {
    Map<ByteString, ContainerRecord> page = next(step, cursor);
    step.result.setContainersFound(
        (int)
            page.entrySet().stream()
                .filter(it -> needsOlder(step, it.getKey(), it.getValue(), key))
                .count());
    page.keySet().forEach(step::resumeAfter);
  }

  /** Compacts listed containers. They leave the list, so the cursor only says that more remain. */
  static void dropSurplus(TaskStep step) {
    var compaction = new Compaction(step, ShardTask.Compact.getDefaultInstance());
    int segments = 0;
    int containers = 0;
    for (ByteString id :
        ShardTables.SURPLUS
            .page(step.state, ByteString.EMPTY, ByteString.EMPTY, CONTAINERS_PER_STEP + 1)
            .keySet()) {
      ContainerRecord record =
          ShardTables.CONTAINERS.find(step.state, id).orElse(ContainerRecord.getDefaultInstance());
      if (containers++ == CONTAINERS_PER_STEP
          || compaction.isFull()
          || segments >= SEGMENTS_PER_STEP
          || !compaction.consider(id, record, true)) {
        step.resumeAfter(ByteString.EMPTY);
        break;
      }
      segments += record.getSegmentIdsCount();
    }
    compaction.moveGroup(Cursor.getDefaultInstance());
  }

  void run(Cursor cursor) {
    for (ByteString id : cursor.getCarriedList()) {
      ShardTables.CONTAINERS.find(step.state, id).ifPresent(record -> consider(id, record, false));
    }
    long floor = ShardTables.generations(step.state).getFloor();
    for (Map.Entry<ByteString, ContainerRecord> container : next(step, cursor).entrySet()) {
      // Containers at or above the floor cannot be condemned yet. They sort last.
      if (ContainerIds.generationOf(container.getKey()) >= floor || isFull()) {
        break;
      }
      if (!consider(container.getKey(), container.getValue(), false)) {
        break;
      }
      step.result.setContainersSeen(step.result.getContainersSeen() + 1);
      step.resumeAfter(container.getKey());
    }
    if (!step.result.hasNext() && hasMoreAfter(cursor, floor)) {
      // The carried containers left no room. The next step starts at the same place without them.
      step.resumeAfter(cursor.getAfter());
    } else if (step.result.hasNext() && !isFull()) {
      group.forEach(candidate -> step.result.getNextBuilder().addCarried(candidate.id()));
      return;
    }
    if (group.size() > 1 || (group.size() == 1 && group.getFirst().wasteful())) {
      moveGroup(cursor);
    }
  }

  /** Moves the group's segments. Containers that there is no time for go to the next step. */
  private void moveGroup(Cursor cursor) {
    int moved = 0;
    while (moved < group.size() && (moved < 2 || !step.isOutOfTime())) {
      Candidate candidate = group.get(moved++);
      step.move(candidate.segments());
      step.condemn(candidate.id());
    }
    if (moved < group.size() && !step.result.hasNext()) {
      step.resumeAfter(cursor.getAfter());
    }
    group.stream().skip(moved).forEach(it -> step.result.getNextBuilder().addCarried(it.id()));
  }

  /** Returns false if the container is wanted but has to wait for the next group. */
  private boolean consider(ByteString id, ContainerRecord record, boolean isListed) {
    Map<ByteString, SegmentRecord> segments = ShardTables.segmentsIn(step.state, id, record);
    if (segments.isEmpty()) {
      step.condemn(id);
      return true;
    }
    long live = ShardTables.liveBytes(segments);
    long own =
        Math.max(
            live,
            MANIFEST_WEIGHT
                * segments.values().stream()
                    .mapToLong(it -> it.getManifest().size() + ENTRY_BYTES)
                    .sum());
    boolean wasteful =
        isListed
            || 100 * (record.getBodyBytes() - live)
                > policy.getMaxGarbagePercent() * record.getBodyBytes()
            || isOlder(record, policy.getReencrypt());
    if (!wasteful && own >= SMALL_BYTES) {
      return true;
    }
    if (!group.isEmpty() && weight + own > TARGET_BYTES + TARGET_BYTES / 2) {
      weight = TARGET_BYTES;
      return false;
    }
    group.add(new Candidate(id, segments, wasteful));
    weight += own;
    return true;
  }

  private boolean isFull() {
    return weight >= TARGET_BYTES || group.size() >= CONTAINERS_PER_STEP;
  }

  private boolean hasMoreAfter(Cursor cursor, long floor) {
    return !cursor.getCarriedList().isEmpty()
        && ShardTables.CONTAINERS
            .page(step.state, ByteString.EMPTY, Bytes.successor(cursor.getAfter()), 1)
            .keySet()
            .stream()
            .anyMatch(id -> ContainerIds.generationOf(id) < floor);
  }

  private static Map<ByteString, ContainerRecord> next(TaskStep step, Cursor cursor) {
    Map<ByteString, ContainerRecord> page = new LinkedHashMap<>();
    int[] segments = {0};
    ShardTables.CONTAINERS.scan(
        step.state,
        ByteString.EMPTY,
        Bytes.successor(cursor.getAfter()),
        (id, record) -> {
          page.put(id, record);
          segments[0] += record.getSegmentIdsCount();
          return page.size() < CONTAINERS_PER_STEP && segments[0] < SEGMENTS_PER_STEP;
        });
    return page;
  }

  /** An upload that was refused for its old key leaves bytes in a container, but no segment. */
  private static boolean needsOlder(
      TaskStep step, ByteString id, ContainerRecord container, DataKey key) {
    return isOlder(container, key)
        && container.getSegmentIdsList().stream()
            .flatMap(segment -> ShardTables.SEGMENTS.find(step.state, segment).stream())
            .filter(it -> it.hasDataKey() && it.getZoneId().equals(key.getZoneId()))
            .anyMatch(it ->
                it.getDataKey() < key.getVersion() || it.getOriginal().getContainerId().equals(id));
  }

  private static boolean isOlder(ContainerRecord container, DataKey key) {
    return container.getDataKeysList().stream()
        .anyMatch(
            it -> it.getZoneId().equals(key.getZoneId()) && it.getVersion() < key.getVersion());
  }
}
