package dev.hapax.dedup.upkeep;

import dev.hapax.protocol.shard.Bequest;
import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.ContainerIds;
import dev.hapax.protocol.shard.ContainerRecord;
import dev.hapax.protocol.shard.Cursor;
import java.util.Map;
import dev.hapax.protocol.shard.ShardCommand;
import dev.hapax.dedup.shard.ShardTables;

/** Copies a shard's records into commands for the shards that a split makes from it. */
final class Bequests {
  private static final int CONTAINERS_PER_STEP = 2000;
  private static final int BYTES_PER_STEP = 4 << 20;

  /** With one more container, whose directory fitted in half of one, it fits in a Kafka record. */
  private static final int BYTES_PER_COMMAND = 128 * 1024;

  private Bequests() {}

  /** No container below the floor can have been registered since the split began. */
  static void make(Step step, Cursor cursor, boolean onlyRecent) {
    long oldest = onlyRecent ? ShardTables.generations(step.state).getFloor() : 0;
    Bequest.Builder bequest = Bequest.newBuilder();
    int pendingBytes = 0;
    for (Map.Entry<ByteString, ContainerRecord> container :
        ShardTables.CONTAINERS.page(step.state, ByteString.EMPTY, Bytes.successor(cursor.getAfter()), CONTAINERS_PER_STEP).entrySet()) {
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
        .forEach((segment, record) -> bequest.addSegmentsBuilder().setId(segment).setRecord(record));
    return bequest.build();
  }
}
