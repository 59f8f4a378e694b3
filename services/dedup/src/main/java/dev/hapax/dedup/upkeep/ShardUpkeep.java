package dev.hapax.dedup.upkeep;

import dev.hapax.blobstore.BlobStore;
import dev.hapax.blobstore.Room;
import dev.hapax.bridge.KeyCourier;
import dev.hapax.messaging.Time;
import dev.hapax.messaging.state.StateView;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.shard.Cursor;
import dev.hapax.protocol.shard.Upkeep;
import dev.hapax.protocol.shard.UpkeepResult;

/** The work on a shard's blobs, one bounded step at a time and never on a stream thread. */
public final class ShardUpkeep {
  record Tools(KeyCourier keys, BlobStore blobs, Room room, Time time) {}

  private final Tools tools;

  public ShardUpkeep(KeyCourier keys, BlobStore blobs, Room room, Time time) {
    tools = new Tools(keys, blobs, room, time);
  }

  public UpkeepResult step(int shard, StateView state, Upkeep request) {
    var step = new Step(tools, shard, state);
    Cursor cursor = request.getCursor();
    switch (request.getWorkCase()) {
      case COMPACT -> new Compaction(step, request.getCompact()).from(cursor);
      case DROP_SURPLUS -> Compaction.dropSurplus(step);
      case COUNT_OLDER -> Compaction.countOlder(step, request.getCountOlder(), cursor);
      case VERIFY -> new Repair(step).verify(cursor);
      case EXAMINE -> new Repair(step).examine(request.getExamine().getIdsList());
      case EXAMINE_DAMAGED -> new Repair(step).examineDamaged(cursor);
      case REBUILD -> new Repair(step).rebuild(request.getRebuild());
      case FIND_ORPHANS ->
          new Inventory(step, request).findOrphans(cursor, request.getFindOrphans());
      case RESTORE -> new Inventory(step, request).restore(cursor);
      case BEQUEATH -> Bequests.make(step, cursor, request.getBequeath());
      case WORK_NOT_SET -> throw new Refusal(Reason.NOT_IMPLEMENTED, "unknown upkeep");
    }
    return step.finish();
  }
}
