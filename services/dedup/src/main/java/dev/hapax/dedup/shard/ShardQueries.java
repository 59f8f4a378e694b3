package dev.hapax.dedup.shard;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.StateView;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.shard.Location;
import dev.hapax.protocol.shard.ShardQuery;
import dev.hapax.protocol.shard.ShardResult;

/** Reads of a shard's committed state. */
public final class ShardQueries {
  private ShardQueries() {}

  public static byte[] answer(StateView state, ByteString bytes) {
    ShardQuery query = Format.SHARD_QUERY.decode(bytes, ShardQuery.parser());
    ShardResult.Builder result = ShardResult.newBuilder();
    switch (query.getQueryCase()) {
      case LOCATE ->
          query
              .getLocate()
              .getSegmentIdsList()
              .forEach(id -> result.addLocations(locate(state, id)));
      case STATS -> result.setStats(ShardTables.stats(state));
      case ZONE -> result.setZone(ShardTables.zone(state, query.getZone()));
      case QUERY_NOT_SET -> throw new Refusal(Reason.NOT_IMPLEMENTED, "unknown shard query");
    }
    return Format.SHARD_RESULT.encode(result.build());
  }

  private static Location locate(StateView state, ByteString id) {
    return ShardTables.LOCATIONS
        .find(state, id)
        .orElseThrow(
            () -> new Refusal(Reason.NOT_FOUND, "segment " + Bytes.hex(id) + " has no location"));
  }
}
