package dev.hapax.dedup.shard;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.State;
import dev.hapax.messaging.state.StateView;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.shard.Birthright;
import dev.hapax.protocol.shard.DataKey;
import dev.hapax.protocol.shard.Share;
import dev.hapax.protocol.shard.Split;

/**
 * Which slots a shard answers for, and its steps through a split. From the first step to the last
 * it drops and moves nothing, so whatever its heirs copy stays true.
 */
public final class Shares {
  private final State state;
  private final int firstCount;
  private final ShardInEnclave enclave;

  /** The first count holds until the shard has a record of its own. */
  Shares(State state, int firstCount, ShardInEnclave enclave) {
    this.state = state;
    this.firstCount = firstCount;
    this.enclave = enclave;
    enclave.serve(share());
  }

  /** For what is only true of a whole layout. */
  public static void requireSettledAt(StateView state, int shards) {
    Share share = ShardTables.share(state);
    requireNoSplit(share);
    if (share.getShards() != 0 && share.getShards() != shards) {
      throw outdated();
    }
  }

  /** During a split, both counts may be right. */
  void requireCurrent(int shards) {
    Share share = share();
    if (shards != 0 && shards != share.getShards() && shards != share.getNext()) {
      throw outdated();
    }
  }

  void requireNoSplit() {
    requireNoSplit(share());
  }

  /**
   * Once it has finished, the shard has had every bequest. One that comes again must not bring back
   * what has been collected since.
   */
  boolean awaitsBequests(int shards) {
    return shards != 0 && share().getNext() == shards;
  }

  /** After a restore: its later containers must say which count they were written by. */
  void record() {
    keep(share().toBuilder());
  }

  Birthright take(Split split) {
    int to = split.getTo();
    switch (split.getStep()) {
      case BEGIN -> {
        if (ShardTables.share(state).getShards() < to) {
          begin(split);
        }
        return birthright();
      }
      case NARROW, FINISH -> {
        if (share().getNext() == to) {
          keep(
              Share.newBuilder()
                  .setShards(to)
                  .setNext(split.getStep() == Split.Step.NARROW ? to : 0));
        }
        Refusal.require(share().getShards() >= to, "the shard has not begun that split");
      }
      case UNRECOGNIZED -> throw new Refusal(Reason.NOT_IMPLEMENTED, "unknown step of a split");
    }
    return Birthright.getDefaultInstance();
  }

  private void begin(Split split) {
    boolean isNew = split.hasBirthright();
    keep(
        Share.newBuilder()
            .setShards(isNew ? split.getTo() : split.getFrom())
            .setNext(split.getTo()));
    if (isNew) {
      ShardTables.GENERATIONS.put(state, ByteString.EMPTY, split.getBirthright().getGenerations());
      for (DataKey key : split.getBirthright().getDataKeysList()) {
        ShardTables.updateZone(
            state, key.getZoneId(), zone -> zone.setDataKey(key.getGeneration()));
      }
    }
  }

  private Birthright birthright() {
    Birthright.Builder birthright =
        Birthright.newBuilder().setGenerations(ShardTables.generations(state));
    ShardTables.ZONES.scan(
        state,
        ByteString.EMPTY,
        ByteString.EMPTY,
        (id, zone) -> {
          if (zone.getDataKey() > 0) {
            birthright.addDataKeysBuilder().setZoneId(id).setGeneration(zone.getDataKey());
          }
          return true;
        });
    return birthright.build();
  }

  private Share share() {
    Share share = ShardTables.share(state);
    return share.getShards() == 0 ? Share.newBuilder().setShards(firstCount).build() : share;
  }

  private void keep(Share.Builder share) {
    ShardTables.SHARE.put(state, ByteString.EMPTY, share.build());
    enclave.serve(share.build());
  }

  private static void requireNoSplit(Share share) {
    if (share.getNext() != 0) {
      throw new Refusal(Reason.CONFLICT, "this has to wait until the shards have been split");
    }
  }

  private static Refusal outdated() {
    return Refusal.outdated("the shards have been split meanwhile");
  }
}
