package dev.hapax.enclave.shard;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Aead;
import dev.hapax.crypto.Key;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.enclave.privacy.PrivacyPolicy;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.shard.Epoch;
import dev.hapax.protocol.shard.EpochSecret;
import java.util.Optional;

/**
 * A zone's epoch on one shard, for the length of a call. The host stores it encrypted, and may lose
 * it or roll it back. That costs savings or privacy but never data, since an epoch only decides
 * under which tags the index is kept.
 */
final class ZoneEpoch {
  private final ZoneKeys zone;
  private final int shard;
  private final int shards;
  private final PrivacyPolicy policy;
  private final PrivacyPolicy limits;
  private final Aead aead;
  private final long now;
  private int number;
  private EpochSecret.Builder secret;
  private boolean isNew;

  /** A missing or damaged epoch is replaced by the next, so that the zone stays writable. */
  ZoneEpoch(ZoneKeys zone, int shard, int shards, Epoch stored, long now) {
    this.zone = zone;
    this.shard = shard;
    this.now = now;
    aead = zone.epochKey().derive("epoch secret").aead();
    Optional<EpochSecret> opened = decrypt(aead, shard, stored);
    this.shards = opened.map(EpochSecret::getShards).filter(it -> it > 0).orElse(shards);
    policy = PrivacyPolicy.of(zone.privacy(), this.shards);
    limits = PrivacyPolicy.of(zone.privacy(), shards);
    isNew = opened.isEmpty();
    number = stored.getNumber() + (isNew ? 1 : 0);
    secret =
        opened.map(EpochSecret::toBuilder).orElseGet(() -> fresh(Bytes.random(Key.BYTES), now));
  }

  ZoneKeys zone() {
    return zone;
  }

  PrivacyPolicy policy() {
    return policy;
  }

  long id() {
    return secret.getMark();
  }

  /** Returns the value that a manifest has if its chunks need no counting in this epoch. */
  long countedIn() {
    return policy.counterBytes() == 0 ? 0 : id();
  }

  long chunks() {
    return secret.getChunks();
  }

  IndexCodec index() {
    return indexUnder(secret.getSalt());
  }

  IndexCodec nextIndex() {
    return indexUnder(nextSalt());
  }

  int shards() {
    return shards;
  }

  /** The number of shards decides how the counters are laid out. */
  Aead counterAead() {
    return zone.epochKey().derive("counters", secret.getSalt(), Bytes.of(shards)).aead();
  }

  /** Runs before a batch is counted. If the index is kept, this only starts the retagging. */
  void endIfOver(long indexEntries) {
    var age =
        new PrivacyPolicy.Age(
            secret.getChunks(), secret.getLookups(), indexEntries, now - secret.getStartedMillis());
    if (secret.getNextSalt().isEmpty() && limits.isOver(age)) {
      rotate();
    }
  }

  void rotate() {
    if (isNew) {
      return;
    }
    if (policy.keepsIndex()) {
      secret.setNextSalt(Bytes.random(Key.BYTES));
    } else {
      begin(Bytes.random(Key.BYTES));
    }
  }

  void switchToNext() {
    begin(nextSalt());
  }

  void addCounts(int writes, int lookups) {
    secret.setChunks(secret.getChunks() + writes).setLookups(secret.getLookups() + lookups);
  }

  Epoch encrypt() {
    // An epoch that has seen no chunk has nothing to forget, so an idle zone needs no timer.
    boolean timed = policy.lifeMillis() > 0 && secret.getLookups() > 0;
    return Epoch.newBuilder()
        .setNumber(number)
        .setBox(
            aead.encrypt(
                Format.EPOCH_SECRET,
                secret.setShards(shards).build().toByteArray(),
                Bytes.of(shard),
                Bytes.of(number)))
        .setDueMillis(timed ? secret.getStartedMillis() + policy.lifeMillis() : 0)
        .setRetagging(!secret.getNextSalt().isEmpty())
        .build();
  }

  private void begin(ByteString salt) {
    number++;
    secret = fresh(salt, now);
    isNew = true;
  }

  private ByteString nextSalt() {
    if (secret.getNextSalt().isEmpty()) {
      throw Refusal.damaged("the epoch is damaged, or no next one has been drawn");
    }
    return secret.getNextSalt();
  }

  private IndexCodec indexUnder(ByteString salt) {
    return new IndexCodec(zone, zone.epochKey().derive("tag", salt));
  }

  private static EpochSecret.Builder fresh(ByteString salt, long now) {
    return EpochSecret.newBuilder()
        .setSalt(salt)
        .setMark(Bytes.randomness().nextLong() | 1)
        .setStartedMillis(now);
  }

  private static Optional<EpochSecret> decrypt(Aead aead, int shard, Epoch stored) {
    if (stored.getBox().isEmpty()) {
      return Optional.empty();
    }
    try {
      return Optional.of(
          aead.decrypt(
              Format.EPOCH_SECRET,
              EpochSecret.parser(),
              stored.getBox(),
              Bytes.of(shard),
              Bytes.of(stored.getNumber())));
    } catch (Refusal refusal) {
      refusal.rethrowUnless(Reason.DAMAGED);
      return Optional.empty();
    }
  }
}
