package dev.hapax.dedup.upkeep;

import com.google.protobuf.ByteString;
import dev.hapax.dedup.shard.ShardTables;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.ContainerIds;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.shard.Bequest;
import dev.hapax.protocol.shard.ContainerRecord;
import dev.hapax.protocol.shard.Cursor;
import dev.hapax.protocol.shard.ShardCommand;
import dev.hapax.protocol.shard.Upkeep;
import java.util.Map;
import java.util.Set;

/** Copies a shard's records into commands for the shards that a split makes from it. */
final class Bequests {
  private static final int CONTAINERS_PER_STEP = 2000;
  private static final int BYTES_PER_STEP = 4 << 20;

  /** With one more container, whose directory fitted in half of one, it fits in a Kafka record. */
  private static final int BYTES_PER_COMMAND = 128 * 1024;

  private Bequests() {}

  static void make(Step step, Cursor cursor, Upkeep.Estate estate) {
    switch (estate) {
      case CONTAINERS -> ofContainers(step, cursor, 0);
      // No container below the floor can have been registered since the split began.
      case RECENT_CONTAINERS ->
          ofContainers(step, cursor, ShardTables.generations(step.state).getFloor());
      case CONDEMNATIONS -> ofCondemnations(step, cursor);
      case UNRECOGNIZED -> throw new Refusal(Reason.NOT_IMPLEMENTED, "unknown bequest");
    }
  }

  private static void ofCondemnations(Step step, Cursor cursor) {
    Set<ByteString> ids =
        ShardTables.CONDEMNED
            .page(
                step.state,
                ByteString.EMPTY,
                Bytes.successor(cursor.getAfter()),
                CONTAINERS_PER_STEP)
            .keySet();
    if (!ids.isEmpty()) {
      step.result.addCommandsBuilder().getBequestBuilder().addAllCondemnedIds(ids);
      ids.forEach(step::goOnAfter);
    }
  }

  private static void ofContainers(Step step, Cursor cursor, long oldest) {
    Bequest.Builder bequest = Bequest.newBuilder();
    int pendingBytes = 0;
    for (Map.Entry<ByteString, ContainerRecord> container :
        ShardTables.CONTAINERS
            .page(
                step.state,
                ByteString.EMPTY,
                Bytes.successor(cursor.getAfter()),
                CONTAINERS_PER_STEP)
            .entrySet()) {
      if (step.result.getBytesRead() >= BYTES_PER_STEP) {
        break;
      }
      if (ContainerIds.generationOf(container.getKey()) >= oldest) {
        Bequest one = of(step, container.getKey(), container.getValue());
        bequest.mergeFrom(one);
        pendingBytes += one.getSerializedSize();
        step.result.setBytesRead(step.result.getBytesRead() + one.getSerializedSize());
      }
      if (pendingBytes >= BYTES_PER_COMMAND) {
        step.result.addCommands(ShardCommand.newBuilder().setBequest(bequest.build()));
        bequest.clear();
        pendingBytes = 0;
      }
      step.result.setContainersSeen(step.result.getContainersSeen() + 1);
      step.goOnAfter(container.getKey());
    }
    if (pendingBytes > 0) {
      step.result.addCommands(ShardCommand.newBuilder().setBequest(bequest));
    }
  }

  private static Bequest of(Step step, ByteString id, ContainerRecord container) {
    Bequest.Builder bequest = Bequest.newBuilder();
    bequest.addContainersBuilder().setId(id).setRecord(container);
    ShardTables.segmentsIn(step.state, id, container)
        .forEach(
            (segment, record) -> bequest.addSegmentsBuilder().setId(segment).setRecord(record));
    return bequest.build();
  }
}
