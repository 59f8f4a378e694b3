package dev.hapax.sdk.trust;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.session.Memberships;
import dev.hapax.crypto.Key;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.client.ClientKey;
import dev.hapax.protocol.client.SharedKey;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.KeyRef;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.sealed.HeldKeys;
import java.util.List;

/**
 * The keys that a profile has for one bucket or volume.
 *
 * @param currentId the id of the key that encrypts new data, which the profile may lack
 * @param keys the keys, newest first
 * @param senderSecret a secret that all of the profile's buckets in this cluster share
 */
public record KeySet(
    ByteString clusterId,
    ByteString tenantId,
    Mode mode,
    String name,
    ByteString currentId,
    List<Entry> keys,
    ByteString senderSecret) {
  /**
   * One key.
   *
   * @param root the secret that a colleague is given; empty for a key of version 0.1.0
   * @param sessionKey the key that the enclave is given
   * @param recipeSecret encrypts labels and key recipes, and never leaves the client
   */
  public record Entry(
      KeyRef ref,
      boolean isShared,
      ByteString root,
      ByteString sessionKey,
      ByteString recipeSecret) {
    static Entry of(ByteString salt, ByteString root, boolean isShared) {
      ByteString sessionKey = Bytes.wrap(Key.of(root).expand(Key.BYTES, "session key"));
      ByteString recipeSecret = Bytes.wrap(Key.of(root).expand(Key.BYTES, "recipe secret"));
      return new Entry(refOf(sessionKey, salt), isShared, root, sessionKey, recipeSecret);
    }

    static Entry of(SharedKey.Key shared) {
      return of(shared.getSalt(), shared.getSecret(), /* isShared= */ true);
    }

    static Entry legacy(ClientKey key) {
      KeyRef ref = refOf(key.getSecret(), ByteString.EMPTY);
      return new Entry(ref, false, ByteString.EMPTY, key.getSecret(), key.getRecipeSecret());
    }

    private static KeyRef refOf(ByteString sessionKey, ByteString salt) {
      return KeyRef.newBuilder().setId(Memberships.keyId(Key.of(sessionKey))).setSalt(salt).build();
    }

    @Override
    public String toString() {
      return "the key " + Bytes.hex(ref.getId());
    }
  }

  /** Returns the current key, and refuses if the profile has only older keys. */
  public Entry current() {
    if (!keys.getFirst().ref().getId().equals(currentId)) {
      throw new Refusal(
          Reason.FORBIDDEN,
          "the key of the %s has been rotated, and this profile does not have the new one"
              .formatted(describe(mode, name)));
    }
    return keys.getFirst();
  }

  public List<ByteString> sessionKeys() {
    return keys.stream().map(Entry::sessionKey).toList();
  }

  /** Returns the keys' ids, which the host may see. */
  public HeldKeys ids() {
    return HeldKeys.newBuilder()
        .setCurrentId(currentId)
        .addAllIds(keys.stream().map(it -> it.ref().getId()).toList())
        .build();
  }

  static String kindOf(Mode mode) {
    return mode == Mode.VOLUME ? "volume" : "bucket";
  }

  static String describe(Mode mode, String name) {
    return kindOf(mode) + " " + name;
  }

  @Override
  public String toString() {
    return "the keys of the " + describe(mode, name);
  }
}
