package dev.hapax.dedup.shard;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.State;
import dev.hapax.messaging.state.StateView;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.shard.DataKey;
import dev.hapax.protocol.shard.InitialState;
import dev.hapax.protocol.shard.SlotAssignment;
import dev.hapax.protocol.shard.Split;

/**
 * A shard's slots, and its steps through a split. From the first step to the last the shard drops
 * and moves nothing, so whatever its child shards copy stays true.
 */
public final class SlotAssignments {
  private final State state;
  private final int firstCount;
  private final ShardInEnclave enclave;

  /** {@code firstCount} applies until the shard has a record of its own. */
  SlotAssignments(State state, int firstCount, ShardInEnclave enclave) {
    this.state = state;
    this.firstCount = firstCount;
    this.enclave = enclave;
    enclave.configure(current());
  }

  /** Refuses unless the shard has this count and no split is under way. */
  public static void requireSettledAt(StateView state, int shards) {
    SlotAssignment slots = ShardTables.slotAssignment(state);
    requireNoSplit(slots);
    if (slots.getShards() != 0 && slots.getShards() != shards) {
      throw outdated();
    }
  }

  /** Refuses a stale shard count. During a split, both counts are accepted. */
  void requireCurrent(int shards) {
    SlotAssignment slots = current();
    if (shards != 0 && shards != slots.getShards() && shards != slots.getNext()) {
      throw outdated();
    }
  }

  void requireNoSplit() {
    requireNoSplit(current());
  }

  /**
   * Whether the split is still copying records. A batch that is repeated after the split must not
   * bring back what has been collected since.
   */
  boolean awaitsCopiedRecords(int shards) {
    return shards != 0 && current().getNext() == shards;
  }

  /** Stores the assignment after a restore, so that later containers name their shard count. */
  void saveCurrent() {
    save(current().toBuilder());
  }

  InitialState takeStep(Split split) {
    int to = split.getTo();
    switch (split.getStep()) {
      case BEGIN -> {
        if (ShardTables.slotAssignment(state).getShards() < to) {
          begin(split);
        }
        return initialState();
      }
      case NARROW, FINISH -> {
        if (current().getNext() == to) {
          save(
              SlotAssignment.newBuilder()
                  .setShards(to)
                  .setNext(split.getStep() == Split.Step.NARROW ? to : 0));
        }
        Refusal.require(current().getShards() >= to, "the shard has not begun that split");
      }
      case UNRECOGNIZED -> throw new Refusal(Reason.NOT_IMPLEMENTED, "unknown step of a split");
    }
    return InitialState.getDefaultInstance();
  }

  private void begin(Split split) {
    boolean isNew = split.hasInitialState();
    save(
        SlotAssignment.newBuilder()
            .setShards(isNew ? split.getTo() : split.getFrom())
            .setNext(split.getTo()));
    if (isNew) {
      ShardTables.GENERATIONS.put(
          state, ByteString.EMPTY, split.getInitialState().getGenerations());
      for (DataKey key : split.getInitialState().getDataKeysList()) {
        ShardTables.updateZone(state, key.getZoneId(), zone -> zone.setDataKey(key.getVersion()));
      }
    }
  }

  private InitialState initialState() {
    InitialState.Builder initialState =
        InitialState.newBuilder().setGenerations(ShardTables.generations(state));
    ShardTables.ZONES.scan(
        state,
        ByteString.EMPTY,
        ByteString.EMPTY,
        (id, zone) -> {
          if (zone.getDataKey() > 0) {
            initialState.addDataKeysBuilder().setZoneId(id).setVersion(zone.getDataKey());
          }
          return true;
        });
    return initialState.build();
  }

  private SlotAssignment current() {
    SlotAssignment slots = ShardTables.slotAssignment(state);
    return slots.getShards() == 0
        ? SlotAssignment.newBuilder().setShards(firstCount).build()
        : slots;
  }

  private void save(SlotAssignment.Builder slots) {
    ShardTables.SLOT_ASSIGNMENT.put(state, ByteString.EMPTY, slots.build());
    enclave.configure(slots.build());
  }

  private static void requireNoSplit(SlotAssignment slots) {
    if (slots.getNext() != 0) {
      throw new Refusal(Reason.CONFLICT, "this has to wait until the shards have been split");
    }
  }

  private static Refusal outdated() {
    return Refusal.outdated("the shards have been split meanwhile");
  }
}
