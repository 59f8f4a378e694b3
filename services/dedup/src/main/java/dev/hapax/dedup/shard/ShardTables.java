package dev.hapax.dedup.shard;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.State;
import dev.hapax.messaging.state.StateView;
import dev.hapax.messaging.state.Table;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.shard.ContainerRecord;
import dev.hapax.protocol.shard.Location;
import dev.hapax.protocol.shard.ShardStats;
import dev.hapax.protocol.shard.ZoneRecord;
import java.nio.ByteBuffer;
import java.util.function.UnaryOperator;

/** Everything in a shard's state. */
final class ShardTables {
  /** By segment id. */
  static final Table<Location> LOCATIONS = new Table<>('l', Format.LOCATION, Location.parser());

  /** By container id. */
  static final Table<ContainerRecord> CONTAINERS =
      new Table<>('c', Format.CONTAINER_RECORD, ContainerRecord.parser());

  /** By zone id. */
  static final Table<ZoneRecord> ZONES = new Table<>('z', Format.ZONE_RECORD, ZoneRecord.parser());

  private static final Table<ShardStats> STATS =
      new Table<>('s', Format.SHARD_STATS, ShardStats.parser());

  /** Enough to keep zones apart. If two did share it, they could only drop each other's entries. */
  private static final int ZONE_PREFIX_BYTES = 8;

  private ShardTables() {}

  /** An index key is this and a tag, so each epoch's entries lie together and older ones first. */
  static ByteString indexPrefix(ByteString zoneId, int epoch) {
    ByteBuffer prefix = ByteBuffer.allocate(1 + ZONE_PREFIX_BYTES + Integer.BYTES).put((byte) 'i');
    zoneId.substring(0, ZONE_PREFIX_BYTES).copyTo(prefix);
    return Bytes.wrap(prefix.putInt(epoch).array());
  }

  static ZoneRecord zone(StateView state, ByteString zoneId) {
    return ZONES.find(state, zoneId).orElse(ZoneRecord.getDefaultInstance());
  }

  static ShardStats stats(StateView state) {
    return STATS.find(state, ByteString.EMPTY).orElse(ShardStats.getDefaultInstance());
  }

  static void updateStats(State state, UnaryOperator<ShardStats.Builder> change) {
    STATS.put(state, ByteString.EMPTY, change.apply(stats(state).toBuilder()).build());
  }
}
