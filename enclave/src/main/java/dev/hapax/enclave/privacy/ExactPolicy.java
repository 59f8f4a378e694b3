package dev.hapax.enclave.privacy;

import dev.hapax.protocol.keys.Privacy;

/** DEBE: every chunk is stored once. With top-k off, it is S2Dedup's Plain. */
record ExactPolicy(Privacy.Exact settings, int shards) implements PrivacyPolicy {
  @Override
  public boolean keepsIndex() {
    return true;
  }

  /** The factor bounds the cost of retagging the index to a fraction of the look-ups' cost. */
  @Override
  public boolean isOver(Age age) {
    return settings.getLookups() > 0
        && age.lookups() > settings.getLookups() / shards
        && age.lookups() > (double) settings.getFactor() * age.indexEntries();
  }
}
