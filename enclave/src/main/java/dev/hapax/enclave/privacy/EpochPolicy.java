package dev.hapax.enclave.privacy;

import dev.hapax.protocol.keys.Privacy;

/** S2Dedup's Epoch: a chunk is stored once in each epoch. */
record EpochPolicy(Privacy.Epoch settings, int shards) implements PrivacyPolicy {
  @Override
  public boolean isOver(Age age) {
    return age.chunks() >= Math.ceilDiv(settings.getChunks(), shards)
        || age.millis() >= lifeMillis();
  }

  @Override
  public long lifeMillis() {
    return 1000 * settings.getSeconds();
  }
}
