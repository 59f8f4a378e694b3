package dev.hapax.dedup.shard;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.State;
import dev.hapax.messaging.state.StateView;
import dev.hapax.messaging.state.Table;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.ContainerIds;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.calls.None;
import dev.hapax.protocol.shard.ContainerRecord;
import dev.hapax.protocol.shard.DirectoryEntry;
import dev.hapax.protocol.shard.Generations;
import dev.hapax.protocol.shard.Location;
import dev.hapax.protocol.shard.SegmentRecord;
import dev.hapax.protocol.shard.ShardStats;
import dev.hapax.protocol.shard.SlotAssignment;
import dev.hapax.protocol.shard.ZoneRecord;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Everything in a shard's state. */
public final class ShardTables {
  /** The segments' records, by segment id. */
  public static final Table<SegmentRecord> SEGMENTS =
      new Table<>('l', Format.SEGMENT_RECORD, SegmentRecord.parser());

  /** The containers' records, by container id. */
  public static final Table<ContainerRecord> CONTAINERS =
      new Table<>('c', Format.CONTAINER_RECORD, ContainerRecord.parser());

  /** The ids of the segments whose record says that they are damaged. */
  public static final Table<None> DAMAGED = new Table<>('d', Format.FLAG, None.parser());

  /** The ids of condemned containers from before a restore. The floor covers all others. */
  public static final Table<None> CONDEMNED = new Table<>('x', Format.FLAG, None.parser());

  /** The ids of the containers that arrived with enough surplus to be rewritten without a cycle. */
  public static final Table<None> SURPLUS = new Table<>('u', Format.FLAG, None.parser());

  /** The zones' records, by zone id. */
  static final Table<ZoneRecord> ZONES = new Table<>('z', Format.ZONE_RECORD, ZoneRecord.parser());

  static final Table<Generations> GENERATIONS =
      new Table<>('g', Format.GENERATIONS, Generations.parser());

  /** One record under the empty key, which exists from the shard's first split or restore on. */
  static final Table<SlotAssignment> SLOT_ASSIGNMENT =
      new Table<>('p', Format.SLOT_ASSIGNMENT, SlotAssignment.parser());

  /** The index entries, by zone id and tag, that were written behind the retagging cursor. */
  static final Table<None> LATE_TAGS = new Table<>('t', Format.FLAG, None.parser());

  /** The prefix of a box of counters. A zone id and a position follow it. */
  static final ByteString COUNTERS = ByteString.copyFromUtf8("n");

  /** The prefix of dummy writes. No scan ends just before their tombstones. */
  static final ByteString NEVER_STORED = ByteString.copyFromUtf8("h");

  /** The prefix of every index key. */
  static final ByteString INDEX = ByteString.copyFromUtf8("i");

  private static final Table<ShardStats> STATS =
      new Table<>('s', Format.SHARD_STATS, ShardStats.parser());

  /**
   * This many bytes tell zones apart. A collision could only make two drop each other's entries.
   */
  private static final int ZONE_PREFIX_BYTES = 8;

  private ShardTables() {}

  /** Returns the prefix before a tag. Each epoch's entries lie together, older epochs first. */
  static ByteString indexPrefix(ByteString zoneId, int epoch) {
    return Bytes.detach(
        INDEX.concat(zoneId.substring(0, ZONE_PREFIX_BYTES)).concat(Bytes.ofInt(epoch)));
  }

  static ByteString prefixOf(ByteString indexKey) {
    return indexKey.substring(
        0, Math.min(indexKey.size(), INDEX.size() + ZONE_PREFIX_BYTES + Integer.BYTES));
  }

  static Optional<ByteString> zoneOf(StateView state, ByteString indexPrefix) {
    ByteString start =
        indexPrefix.substring(
            INDEX.size(), Math.min(indexPrefix.size(), INDEX.size() + ZONE_PREFIX_BYTES));
    return ZONES.page(state, start, start, 1).keySet().stream().findFirst();
  }

  public static ZoneRecord zone(StateView state, ByteString zoneId) {
    return ZONES.find(state, zoneId).orElse(ZoneRecord.getDefaultInstance());
  }

  /** Returns the default instance if the shard has been neither split nor restored. */
  public static SlotAssignment slotAssignment(StateView state) {
    return SLOT_ASSIGNMENT
        .find(state, ByteString.EMPTY)
        .orElse(SlotAssignment.getDefaultInstance());
  }

  /** Returns whether the shard has the container, or may yet register it. */
  public static boolean needs(StateView state, int shard, ByteString containerId) {
    return CONTAINERS.find(state, containerId).isPresent()
        || awaitsAdoption(state, containerId)
        || (ContainerIds.shardOf(containerId) == shard
            && ContainerIds.generationOf(containerId) >= generations(state).getFloor());
  }

  public static Generations generations(StateView state) {
    return GENERATIONS.find(state, ByteString.EMPTY).orElse(Generations.getDefaultInstance());
  }

  /** Returns whether a container from before a restore is unregistered, and may hold lost data. */
  public static boolean awaitsAdoption(StateView state, ByteString containerId) {
    return ContainerIds.generationOf(containerId) < generations(state).getInheritedBelow()
        && CONTAINERS.find(state, containerId).isEmpty()
        && CONDEMNED.find(state, containerId).isEmpty();
  }

  /** Returns the segments that lie in a container now, in the container's order. */
  public static Map<ByteString, SegmentRecord> segmentsIn(
      StateView state, ByteString containerId, ContainerRecord container) {
    Map<ByteString, SegmentRecord> located = new LinkedHashMap<>();
    for (ByteString id : container.getSegmentIdsList()) {
      SEGMENTS
          .find(state, id)
          .filter(it -> it.getLocation().getContainerId().equals(containerId))
          .ifPresent(it -> located.put(id, it));
    }
    return located;
  }

  /** Estimates how many bytes of the segments' bodies are still needed. */
  public static long liveBytes(Map<ByteString, SegmentRecord> segments) {
    return segments.values().stream()
        .mapToLong(it -> it.getLocation().getLength() - it.getGarbageBytes())
        .sum();
  }

  public static SegmentRecord.Builder recordOf(
      ByteString containerId, ByteString zoneId, DirectoryEntry entry) {
    SegmentRecord.Builder record =
        SegmentRecord.newBuilder()
            .setLocation(
                Location.newBuilder()
                    .setContainerId(containerId)
                    .setOffset(entry.getOffset())
                    .setLength(entry.getLength()))
            .setZoneId(zoneId)
            .setManifest(entry.getManifest())
            .setContentBytes(entry.getContentBytes())
            .setRevision(entry.getRevision());
    if (entry.hasOriginal()) {
      record.setDamaged(true).setOriginal(entry.getOriginal());
    }
    return entry.hasDataKey() ? record.setDataKey(entry.getDataKey()) : record;
  }

  public static ShardStats stats(StateView state) {
    return STATS.find(state, ByteString.EMPTY).orElse(ShardStats.getDefaultInstance());
  }

  static void updateZone(State state, ByteString zoneId, UnaryOperator<ZoneRecord.Builder> change) {
    ZONES.put(state, zoneId, change.apply(zone(state, zoneId).toBuilder()).build());
  }

  static void countEntries(State state, long added) {
    if (added != 0) {
      updateStats(state, it -> it.setIndexEntries(it.getIndexEntries() + added));
    }
  }

  static void updateStats(State state, UnaryOperator<ShardStats.Builder> change) {
    STATS.put(state, ByteString.EMPTY, change.apply(stats(state).toBuilder()).build());
  }
}
