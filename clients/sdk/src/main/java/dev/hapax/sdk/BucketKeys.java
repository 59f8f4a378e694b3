package dev.hapax.sdk;

import dev.hapax.api.BucketApi;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.KeyRef;
import dev.hapax.sdk.transport.Retries;
import dev.hapax.sdk.trust.KeyFiles;
import dev.hapax.sdk.trust.KeySet;

/** Shares and rotates the key of a sealed or client-encrypted bucket. Each bucket has its own. */
public final class BucketKeys {
  private final Buckets buckets;
  private final Retries retries;

  BucketKeys(Buckets buckets, Retries retries) {
    this.buckets = buckets;
    this.retries = retries;
  }

  /**
   * Returns one secret line of text for {@link ClientKeys#importFrom}, which opens this bucket and
   * nothing else. An empty passphrase stands for none.
   */
  public String share(String bucket, char[] passphrase) {
    return retries.get(() -> {
      KeySet keys = buckets.reopen(bucket).keys();
      return KeyFiles.encode(
          Format.SHARED_KEY, buckets.sessions().keyring().share(keys), passphrase);
    });
  }

  /**
   * Gives the bucket a new key of this profile, drops its unfinished uploads, and then does what
   * {@link #reseal} does. No earlier share opens what is written or resealed from then on.
   *
   * @param takeOver allows it where the current key is another profile's, which is then locked out
   */
  public KeyRotation rotate(String bucket, boolean takeOver) {
    retries.run(() -> {
      KeySet old = buckets.reopen(bucket).keys();
      requireOwn(old, takeOver);
      // Rotations that were cut short would otherwise use up the room for older keys.
      buckets.checkedRest().run(BucketApi.DROP_UNUSED_BUCKET_KEYS.at(bucket));
      KeySet next = buckets.sessions().keyring().next(old.mode(), bucket);
      KeyRef key = next.current().ref();
      var body = new BucketApi.NextKey(key.getId(), key.getSalt(), old.currentId());
      buckets.checkedRest().run(BucketApi.ROTATE_BUCKET_KEY.at(bucket).with(body));
      buckets.sessions().keyring().pinCurrent(next);
    });
    return reseal(bucket);
  }

  /**
   * Puts the versions that are under an older key under the current one, except locked ones. It
   * finishes a rotation that was cut short.
   */
  public KeyRotation reseal(String bucket) {
    return new Resealer(buckets, retries, bucket).run();
  }

  /**
   * Takes the bucket for one of this mode, under whichever of the profile's keys the server names,
   * despite any pin.
   *
   * @param legacyKey allows the secret of a version 0.1.0 key to be sent to this cluster
   */
  public void accept(String bucket, BucketMode mode, boolean legacyKey) {
    retries.run(() -> buckets.accept(bucket, mode, legacyKey));
  }

  static void requireOwn(KeySet keys, boolean takeOver) {
    if (!takeOver && keys.current().isShared()) {
      throw new Refusal(
          Reason.CONFLICT,
          "a colleague has shared the key of %s, and would be locked out; let them rotate it, or take it over"
              .formatted(keys.name()));
    }
  }
}
