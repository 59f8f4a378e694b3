package dev.hapax.protocol;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.catalog.Bucket;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.KeyRef;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.sealed.HeldKeys;
import java.util.List;

/** Tells which client key a bucket's versions are under. Hosts see only public ids, never a key. */
public final class KeyRefs {
  public static final int SALT_BYTES = 16;

  private KeyRefs() {}

  public static KeyRef currentOf(Bucket bucket) {
    return KeyRef.newBuilder().setId(bucket.getKeyId()).setSalt(bucket.getKeySalt()).build();
  }

  /**
   * Returns the id of the key that a version needs. A version that names none of the bucket's keys
   * is from version 0.1.0, or from before the bucket had a key id, and needs the oldest.
   */
  public static ByteString idOf(Bucket bucket, ByteString named) {
    List<KeyRef> older = bucket.getOlderKeysList();
    if (older.isEmpty() || named.equals(bucket.getKeyId())) {
      return bucket.getKeyId();
    }
    return older.stream().anyMatch(it -> it.getId().equals(named))
        ? named
        : older.getLast().getId();
  }

  /** Checks nothing if either id is empty, as in a bucket that was made without one. */
  public static void requireCurrent(Bucket bucket, ByteString id) {
    if (!id.isEmpty() && !bucket.getKeyId().isEmpty() && !id.equals(bucket.getKeyId())) {
      throw new Refusal(
          Reason.KEY_ROTATED, "the bucket " + bucket.getName() + " has been given another key");
    }
  }

  /** The host checks this, since the enclave cannot tell a wrong key from a damaged recipe. */
  public static void requireOpens(HeldKeys held, Bucket bucket, Recipe recipe) {
    requireCurrent(bucket, held.getCurrentId());
    ByteString id =
        recipe.getKeyId().isEmpty() ? idOf(bucket, ByteString.EMPTY) : recipe.getKeyId();
    if (!id.isEmpty() && held.getIdsCount() > 0 && !held.getIdsList().contains(id)) {
      throw new Refusal(
          Reason.FORBIDDEN,
          "the object is sealed with the key %s, which this profile does not have"
              .formatted(Bytes.hex(id)));
    }
  }
}
