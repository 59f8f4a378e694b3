package dev.hapax.sdk.trust;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Key;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Enums;
import dev.hapax.protocol.KeyRefs;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.client.BucketPin;
import dev.hapax.protocol.client.ClientKey;
import dev.hapax.protocol.client.SharedKey;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.KeyRef;
import dev.hapax.protocol.keys.Mode;
import java.util.List;
import java.util.Optional;

/**
 * Finds the keys of one tenant's buckets and volumes. A key is shared by a colleague, or derives
 * from the profile's key, the cluster, the tenant, the name and a public salt. The server only says
 * which salts are in use. The pins stop a rollback to a key that a former colleague has.
 */
public record TenantKeyring(Keystore keystore, PinnedTenant tenant) {
  /** Finds the keys that the server lists, the current one first, and pins them. */
  public KeySet open(Mode mode, String name, List<KeyRef> listed) {
    BucketPin pin = pinOf(mode, name);
    KeyRef current = listed.getFirst();
    requireNoRollback(mode, name, current, pin);
    List<KeyRef> inUse =
        listed.stream()
            .filter(it -> Bytes.compare(it.getSalt(), pin.getOldestSalt()) >= 0)
            .limit(1 + Limits.MAX_OLDER_KEYS)
            .toList();
    List<KeySet.Entry> keys = inUse.stream().flatMap(it -> find(mode, name, it).stream()).toList();
    if (keys.isEmpty()) {
      throw new Refusal(
          Reason.FORBIDDEN,
          ("the %s is sealed with the key %s, which this profile does not have; import the export of"
                  + " the profile that made it, or a current share of it, with hapax key import")
              .formatted(KeySet.describe(mode, name), Bytes.hex(current.getId())));
    }
    // Only a key that the profile has is proof, since the host could list any salt.
    KeyRef newest = keys.getFirst().ref();
    ByteString currentId = current.getId().isEmpty() ? newest.getId() : current.getId();
    if (currentId.equals(newest.getId())) {
      requireNoRollback(mode, name, newest, pin);
    }
    ServerTrust.requireTrusted(
        !newest.getSalt().isEmpty()
            || mode == Mode.VOLUME
            || tenant.modeOf(name).equals(Optional.of(mode)),
        "the key of the bucket %s does not prove its mode; if you made it %s, run %s"
            .formatted(name, Enums.dashed(mode), acceptCommand(mode, name)));
    ByteString oldest = inUse.stream().map(KeyRef::getSalt).min(Bytes::compare).orElseThrow();
    pin(mode, name, newest.getSalt(), oldest);
    return setOf(mode, name, currentId, keys);
  }

  /**
   * Derives a key of this profile that comes after any other under this name. The clock only keeps
   * a re-created bucket from looking like a rollback to other machines.
   */
  public KeySet next(Mode mode, String name) {
    ByteString pinned = pinOf(mode, name).getKeySalt();
    long last = pinned.isEmpty() ? 0 : pinned.asReadOnlyByteBuffer().getLong();
    ByteString salt =
        Bytes.of(Math.max(last + 1, System.currentTimeMillis()))
            .concat(Bytes.random(KeyRefs.SALT_BYTES - Long.BYTES));
    ServerTrust.requireTrusted(
        Bytes.compare(salt, pinned) > 0,
        "the key of the "
            + KeySet.describe(mode, name)
            + " has a salt that no later key can follow");
    KeySet.Entry key = derived(keystore.requireKey(), mode, name, salt);
    return setOf(mode, name, key.ref().getId(), List.of(key));
  }

  /** Bars writes under earlier keys, even if the host only pretends to have changed the key. */
  public void pinCurrent(KeySet keys) {
    pin(keys.mode(), keys.name(), keys.current().ref().getSalt(), ByteString.EMPTY);
  }

  /** Bars reads under earlier keys too, whatever the server lists. */
  public void pinAsOnlyKey(KeySet keys) {
    ByteString salt = keys.current().ref().getSalt();
    pin(keys.mode(), keys.name(), salt, salt);
  }

  /** Returns a share that opens this bucket or volume, and nothing else. */
  public SharedKey share(KeySet keys) {
    if (keys.current().ref().getSalt().isEmpty()) {
      throw new Refusal(
          Reason.CONFLICT,
          "the %s has no key of its own yet; give it one with hapax %s rotate-key %s"
              .formatted(
                  KeySet.describe(keys.mode(), keys.name()),
                  KeySet.kindOf(keys.mode()),
                  keys.name()));
    }
    SharedKey.Builder share =
        SharedKey.newBuilder()
            .setCluster(tenant.cluster())
            .setTenantId(tenant.id())
            .setZoneId(tenant.zoneId())
            .setName(keys.name())
            .setMode(keys.mode())
            .setOldestSalt(pinOf(keys.mode(), keys.name()).getOldestSalt());
    keys.keys().stream()
        .filter(it -> !it.root().isEmpty())
        .forEach(it -> share.addKeysBuilder().setSalt(it.ref().getSalt()).setSecret(it.root()));
    return share.build();
  }

  private static void requireNoRollback(Mode mode, String name, KeyRef current, BucketPin pin) {
    ServerTrust.requireTrusted(
        Bytes.compare(current.getSalt(), pin.getKeySalt()) >= 0,
        ("the %s is under an older key than this profile has seen, and a leaver may have that key;"
                + " if the server was restored to an earlier state, run %s")
            .formatted(KeySet.describe(mode, name), acceptCommand(mode, name)));
  }

  private Optional<KeySet.Entry> find(Mode mode, String name, KeyRef ref) {
    Optional<KeySet.Entry> own =
        keystore
            .key()
            .map(key ->
                ref.getSalt().isEmpty() && !key.getSecret().isEmpty()
                    ? KeySet.Entry.legacy(key)
                    : derived(key, mode, name, ref.getSalt()))
            // A bucket that was made through REST may name no key.
            .filter(it -> ref.equals(KeyRef.getDefaultInstance()) || it.ref().equals(ref));
    // The legacy secret opens the buckets of other clusters too, and its id is public.
    ServerTrust.requireTrusted(
        own.filter(it -> it.root().isEmpty()).isEmpty() || tenant.mayHaveLegacyKey(),
        ("the server asks for the secret with which version 0.1.0 sealed all of this profile's buckets;"
                + " only if you made the %s in this very cluster, run %s --legacy-key")
            .formatted(KeySet.describe(mode, name), acceptCommand(mode, name)));
    return own.or(() ->
        keystore
            .sharedKey(ref.getId())
            .filter(it ->
                it.getCluster().getClusterId().equals(tenant.clusterId())
                    && it.getTenantId().equals(tenant.id())
                    && it.getMode() == mode
                    && it.getName().equals(name))
            .map(it -> KeySet.Entry.of(it.getKeys(0)))
            .filter(it -> it.ref().equals(ref)));
  }

  private KeySet.Entry derived(ClientKey key, Mode mode, String name, ByteString salt) {
    byte[] root =
        Key.of(key.getRecipeSecret())
            .expand(
                Key.BYTES,
                "bucket key",
                tenant.clusterId(),
                tenant.id(),
                Bytes.of(mode.getNumber()),
                ByteString.copyFromUtf8(name),
                salt);
    return KeySet.Entry.of(salt, Bytes.wrap(root), /* isShared= */ false);
  }

  private KeySet setOf(Mode mode, String name, ByteString currentId, List<KeySet.Entry> keys) {
    ByteString secret =
        keystore.key().map(ClientKey::getRecipeSecret).orElse(keys.getFirst().recipeSecret());
    ByteString sender = Bytes.wrap(Key.of(secret).expand(Key.BYTES, "sender", tenant.clusterId()));
    return new KeySet(tenant.clusterId(), tenant.id(), mode, name, currentId, keys, sender);
  }

  private BucketPin pinOf(Mode mode, String name) {
    return tenant.pins().bucket(mode, name);
  }

  private void pin(Mode mode, String name, ByteString newest, ByteString oldest) {
    tenant
        .pins()
        .advanceBucket(
            mode,
            name,
            BucketPin.newBuilder().setMode(mode).setKeySalt(newest).setOldestSalt(oldest).build());
  }

  static String acceptCommand(Mode mode, String name) {
    return mode == Mode.VOLUME
        ? "hapax volume accept " + name
        : "hapax bucket accept " + name + " --mode " + Enums.dashed(mode);
  }
}
