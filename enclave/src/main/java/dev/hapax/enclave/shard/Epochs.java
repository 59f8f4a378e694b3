package dev.hapax.enclave.shard;

import dev.hapax.crypto.Key;
import dev.hapax.crypto.Sealer;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.shard.Epoch;
import dev.hapax.protocol.shard.EpochSecret;
import java.util.Optional;

/**
 * A zone's epochs on one shard. The host stores the sealed state and may lose it or roll it back.
 * That costs savings, never data: an epoch only decides under which tags the index is kept.
 */
final class Epochs {
  /** The epoch to store, and the key of its tags. */
  record Current(Epoch epoch, Key tagKey) {}

  private final ZoneKeys zone;
  private final int shard;
  private final int shards;
  private final Sealer sealer;

  Epochs(ZoneKeys zone, int shard, int shards) {
    this.zone = zone;
    this.shard = shard;
    this.shards = shards;
    sealer = zone.epochKey().derive("epoch secret").sealer();
  }

  /** Returns the epoch for a look-up of so many new occurrences, starting one if it is time. */
  Current forLookup(Epoch stored, int occurrences, long now) {
    Optional<EpochSecret> running = open(stored).filter(it -> occurrences == 0 || !isOver(it, now));
    EpochSecret secret = running.orElseGet(() -> fresh(now));
    Key tagKey = zone.epochKey().derive("tag", secret.getSalt());
    // Chunks offered in the last epoch count nothing here, but their entries need the timer too.
    boolean unchanged = occurrences == 0 && secret.getChunks() > 0;
    if (running.isPresent() && (unchanged || !zone.privacy().hasEpoch())) {
      return new Current(stored, tagKey);
    }
    int number = stored.getNumber() + (running.isPresent() ? 0 : 1);
    EpochSecret counted = secret.toBuilder().setChunks(secret.getChunks() + occurrences).build();
    return new Current(seal(number, counted, zone.privacy().hasEpoch()), tagKey);
  }

  Epoch rotate(Epoch stored, long now) {
    if (!zone.privacy().hasEpoch()) {
      throw new Refusal(Reason.NOT_IMPLEMENTED, "only a zone with the policy epoch can rotate");
    }
    // An epoch that has seen no chunk has nothing to forget, so an idle zone needs no timer.
    return seal(stored.getNumber() + 1, fresh(now), /* timed= */ false);
  }

  /** Fingerprints spread evenly, so each shard takes an equal share of the zone's chunk limit. */
  private boolean isOver(EpochSecret secret, long now) {
    return zone.privacy().hasEpoch()
        && (secret.getChunks() >= Math.ceilDiv(zone.privacy().getEpoch().getChunks(), shards)
            || now >= dueMillis(secret));
  }

  private long dueMillis(EpochSecret secret) {
    return secret.getStartedMillis() + 1000 * zone.privacy().getEpoch().getSeconds();
  }

  private static EpochSecret fresh(long now) {
    return EpochSecret.newBuilder().setSalt(Bytes.random(Key.BYTES)).setStartedMillis(now).build();
  }

  private Epoch seal(int number, EpochSecret secret, boolean timed) {
    return Epoch.newBuilder()
        .setNumber(number)
        .setBox(
            sealer.seal(
                Format.EPOCH_SECRET, secret.toByteArray(), Bytes.of(shard), Bytes.of(number)))
        .setDueMillis(timed ? dueMillis(secret) : 0)
        .build();
  }

  private Optional<EpochSecret> open(Epoch stored) {
    if (stored.getBox().isEmpty()) {
      return Optional.empty();
    }
    try {
      return Optional.of(
          sealer.open(
              Format.EPOCH_SECRET,
              EpochSecret.parser(),
              stored.getBox(),
              Bytes.of(shard),
              Bytes.of(stored.getNumber())));
    } catch (Refusal refusal) {
      if (refusal.reason() != Reason.DAMAGED) {
        throw refusal;
      }
      // As good as lost. Starting a new epoch keeps the zone writable.
      return Optional.empty();
    }
  }
}
