package dev.hapax.dedup.task;

import dev.hapax.blobstore.BlobStore;
import dev.hapax.blobstore.DiskSpace;
import dev.hapax.bridge.KeyFetcher;
import dev.hapax.messaging.Commands;
import dev.hapax.messaging.Time;
import dev.hapax.messaging.state.StateView;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.shard.Cursor;
import dev.hapax.protocol.shard.ShardCommand;
import dev.hapax.protocol.shard.ShardReply;
import dev.hapax.protocol.shard.ShardTask;
import dev.hapax.protocol.shard.ShardTaskResult;
import java.util.concurrent.Future;

/**
 * Does the work on a shard's blobs, one bounded step at a time and never on a stream thread. A step
 * reads committed state, may write a container, and then commits its changes as commands.
 */
public record ShardTasks(
    KeyFetcher keys, BlobStore blobs, DiskSpace room, Time time, Commands commands, String topic) {
  public ShardTaskResult perform(int shard, StateView state, ShardTask task) {
    var step = new TaskStep(this, shard, state);
    Cursor cursor = task.getCursor();
    switch (task.getWorkCase()) {
      case COMPACT -> new Compaction(step, task.getCompact()).run(cursor);
      case DROP_SURPLUS -> Compaction.dropSurplus(step);
      case COUNT_UNDER_OLDER_KEYS ->
          Compaction.countOlder(step, task.getCountUnderOlderKeys(), cursor);
      case VERIFY -> new RepairTask(step).verify(cursor);
      case CHECK_SEGMENTS -> new RepairTask(step).examine(task.getCheckSegments().getIdsList());
      case CHECK_DAMAGED -> new RepairTask(step).examineDamaged(cursor);
      case REBUILD -> new RepairTask(step).rebuild(task.getRebuild());
      case FIND_ORPHANS ->
          new BlobInventory(step, task).findOrphans(cursor, task.getFindOrphans().getCondemn());
      case RESTORE -> new BlobInventory(step, task).restore(cursor);
      case WORK_NOT_SET -> throw new Refusal(Reason.NOT_IMPLEMENTED, "unknown shard task");
    }
    return step.commit();
  }

  Future<ShardReply> send(int shard, ShardCommand.Builder command) {
    return commands
        .send(topic, shard, Format.SHARD_COMMAND.encode(command.build()))
        .thenApply(reply -> Format.SHARD_REPLY.decodeReply(reply, ShardReply.parser()));
  }
}
