package dev.hapax.enclave.privacy;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.Privacy;
import java.nio.ByteBuffer;
import java.util.random.RandomGenerator;

/**
 * Decides, for one zone on one shard, which copy of a chunk serves a write and when the epoch ends.
 * A tag stands for one copy in one epoch, so this decides all that a host can count.
 */
public interface PrivacyPolicy {
  /** What an epoch has been through on one shard. */
  record Age(long chunks, long lookups, long indexEntries, long millis) {}

  /** What a policy has counted in one epoch. Not for two threads at once. */
  interface Counters {
    /** Counts a write of the chunk, and returns the copy that serves it. */
    int copyFor(ByteString fingerprint);

    /** The last copy that the chunk was given, as far as the counters know. */
    int newestCopy(ByteString fingerprint);

    /** If not, the epoch must end before so many more writes. */
    boolean haveRoomFor(int writes);
  }

  /** Fingerprints spread evenly, so each shard takes an equal share of the zone's limits. */
  static PrivacyPolicy of(Privacy privacy, int shards) {
    return switch (privacy.getPolicyCase()) {
      case EXACT -> new ExactPolicy(privacy.getExact(), shards);
      case EPOCH -> new EpochPolicy(privacy.getEpoch(), shards);
      case ESTIMATED -> new EstimatedPolicy(privacy.getEstimated(), shards);
      case EPOCH_EXACT -> new EpochExactPolicy(privacy.getEpochExact(), shards);
      case TUNED -> new TunedPolicy(privacy.getTuned(), shards);
      case POLICY_NOT_SET ->
          throw new Refusal(Reason.UNKNOWN_VERSION, "this build does not know the zone's policy");
    };
  }

  /** Whether chunks outlast an epoch: in top-k, and in an index that is tagged again. */
  default boolean keepsIndex() {
    return false;
  }

  /** Whether it forgets its chunks as a matter of course, and not only when asked to. */
  default boolean hasShortEpochs() {
    return !keepsIndex() && !savesCounters();
  }

  default boolean isOver(Age age) {
    return false;
  }

  /** After how long an epoch ends without any traffic; 0 for never. */
  default long lifeMillis() {
    return 0;
  }

  /** 0 if it counts nothing, and every chunk has the one copy 0. */
  default long counterBytes() {
    return 0;
  }

  /** Whether the host keeps the counters, sealed. If not, losing them ends the epoch. */
  default boolean savesCounters() {
    return false;
  }

  /**
   * The counters keep all their state in the memory, which is zeros at an epoch's start. What they
   * write there depends on the fingerprints alone, so counting those again restores it.
   */
  default Counters countIn(ByteBuffer memory, RandomGenerator random) {
    throw new IllegalStateException("this policy counts nothing");
  }
}
