package dev.hapax.enclave.privacy;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.Privacy;
import java.nio.ByteBuffer;
import java.util.random.RandomGenerator;

/**
 * Decides, for one zone on one shard, which copy of a chunk serves a write and when the epoch ends.
 * A tag stands for one copy in one epoch, so the policy decides all that a host can count.
 */
public interface PrivacyPolicy {
  /** The totals of an epoch on one shard. */
  record Age(long chunks, long lookups, long indexEntries, long millis) {}

  /** The counts that a policy keeps in one epoch. They are not thread-safe. */
  interface Counters {
    /** Counts a write of the chunk, and returns the copy that serves it. */
    int copyFor(ByteString fingerprint);

    /** Returns the last copy that the chunk was given, as far as the counters know. */
    int newestCopy(ByteString fingerprint);

    /** Returns false if the epoch must end before so many more writes. */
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

  /** Returns whether chunks outlast an epoch, in top-k and in an index that is retagged. */
  default boolean keepsIndex() {
    return false;
  }

  /** Returns whether the policy forgets its chunks routinely, and not only on request. */
  default boolean hasShortEpochs() {
    return !keepsIndex() && !savesCounters();
  }

  default boolean isOver(Age age) {
    return false;
  }

  /** Returns the time after which an epoch ends even without traffic, or 0 for never. */
  default long lifeMillis() {
    return 0;
  }

  /** Returns 0 for a policy that counts nothing, under which every chunk has only copy 0. */
  default long counterBytes() {
    return 0;
  }

  /** Returns whether the host keeps the counters, encrypted. If not, their loss ends the epoch. */
  default boolean savesCounters() {
    return false;
  }

  /**
   * Returns counters that keep all their state in {@code memory}, which is zeros at an epoch's
   * start. That state depends only on the fingerprints, so counting them again restores it.
   */
  default Counters countIn(ByteBuffer memory, RandomGenerator random) {
    throw new IllegalStateException("this policy counts nothing");
  }
}
