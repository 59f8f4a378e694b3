package dev.hapax.protocol;

import dev.hapax.protocol.keys.ClientEncryptionSettings;

/** The limits that clients and enclaves must agree on for client-encrypted buckets. */
public final class ClientEncryptionLimits {
  /** This allows about 1 GiB a second of a source tree, and is also the rate of a guesser. */
  public static final int DEFAULT_KEYS_PER_SECOND = 100_000;

  public static final int MAX_KEYS_PER_SECOND = 100_000_000;
  public static final int MAX_BATCH_KEYS = 2048;

  /** A chunk's hash is four short hashes of 32 bits. */
  public static final int HASH_BYTES = 16;

  public static final int ID_BYTES = 32;

  public static final int MIN_CHUNK_BYTES = 256;

  /** The limit on a ciphertext: the largest chunk, padded, with its header and tag. */
  public static final int MAX_CHUNK_BYTES = 72 * 1024;

  public static final int MAX_CLAIM_CHUNKS = MAX_BATCH_KEYS;
  public static final int MAX_CLAIM_STRIPS = 1024;
  public static final int MAX_CLAIM_BYTES = 6 << 20;

  /** The limit on a message that holds a claim or supplies chunks. */
  public static final int MAX_FRAME_BYTES = 250 * 1024;

  /** The limit on one upload's claims that are not durable yet. */
  public static final int MAX_OPEN_CLAIMS = Limits.MAX_PENDING_WINDOWS - 1;

  public static final int MAX_STRIP_CHUNKS = 64;

  /** This limits a strip's length, and the total length of its chunks. */
  public static final int MAX_STRIP_BYTES = 1 << 20;

  private ClientEncryptionLimits() {}

  /**
   * Refuses a value out of range, fills in the default, and copies only what this build enforces.
   */
  public static ClientEncryptionSettings checked(ClientEncryptionSettings asked) {
    int rate = asked.getKeysPerSecond() == 0 ? DEFAULT_KEYS_PER_SECOND : asked.getKeysPerSecond();
    Refusal.require(
        rate > 0 && rate <= MAX_KEYS_PER_SECOND,
        "the keys a second must be from 1 to " + MAX_KEYS_PER_SECOND);
    return ClientEncryptionSettings.newBuilder()
        .setCrossTenantClaims(asked.getCrossTenantClaims())
        .setKeysPerSecond(rate)
        .build();
  }
}
