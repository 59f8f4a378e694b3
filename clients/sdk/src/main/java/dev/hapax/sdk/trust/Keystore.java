package dev.hapax.sdk.trust;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.session.Memberships;
import dev.hapax.crypto.Key;
import dev.hapax.crypto.Signatures;
import dev.hapax.protocol.Armor;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.client.BucketPin;
import dev.hapax.protocol.client.ClientKey;
import dev.hapax.protocol.client.Membership;
import dev.hapax.protocol.client.SharedKey;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.KeyRef;
import java.net.URI;
import java.nio.file.Path;
import java.util.Optional;

/**
 * A profile's folder: the client's key, the keys that colleagues have shared, its memberships and
 * its pins. All of it is owner-only.
 */
public final class Keystore {
  private final Path folder;
  private final Path keyFile;

  public Keystore(Path folder) {
    this.folder = folder;
    keyFile = folder.resolve("client.key");
  }

  public static String idOf(ClientKey key) {
    return Bytes.hex(Memberships.memberId(key.getSigner().getPublicKey()));
  }

  public static ClientKey generate() {
    return ClientKey.newBuilder()
        .setSigner(Signatures.generate())
        .setRecipeSecret(Bytes.random(Key.BYTES))
        .build();
  }

  /** Returns the id that a key had in version 0.1.0, which its memberships from then name. */
  public static Optional<String> legacyIdOf(ClientKey key) {
    return key.getSecret().isEmpty()
        ? Optional.empty()
        : Optional.of(Bytes.hex(Memberships.keyId(Key.of(key.getSecret()))));
  }

  public KeyTransfer transfer() {
    return new KeyTransfer(this, folder);
  }

  public Pins pinsOf(URI server) {
    return new Pins(folder, server);
  }

  /** Returns whether the profile has its own key or a shared one. */
  public boolean hasAnyKey() {
    return key().isPresent() || !PrivateFiles.list(folder.resolve("shared")).isEmpty();
  }

  public Optional<ClientKey> key() {
    try {
      return PrivateFiles.read(keyFile)
          .map(text ->
              Armor.decode(
                  Format.CLIENT_KEY, TextFiles.decode(text.toByteArray()), ClientKey.parser()));
    } catch (Refusal refusal) {
      throw Refusal.invalid(keyFile + ": " + refusal.getMessage());
    }
  }

  public ClientKey requireKey() {
    return key()
        .orElseThrow(() ->
            Refusal.invalid(
                "there is no key in "
                    + folder
                    + "; make one with hapax key new FILE, or bring yours with hapax key import FILE"));
  }

  public void requireNoKey() {
    key()
        .ifPresent(key -> {
          throw hasAnother(key);
        });
  }

  /** Stores the key unless the profile has another. The caller must have backed the key up. */
  public void storeIfAbsent(ClientKey key) {
    ByteString line = ByteString.copyFromUtf8(Armor.encode(Format.CLIENT_KEY, key) + "\n");
    if (!PrivateFiles.writeNew(keyFile, line) && !requireKey().equals(key)) {
      throw hasAnother(requireKey());
    }
  }

  /** Returns a share that holds only the key with this id. */
  Optional<SharedKey> sharedKey(ByteString id) {
    return id.isEmpty()
        ? Optional.empty()
        : PrivateFiles.read(sharedFile(id), Format.SHARED_KEY, SharedKey.parser());
  }

  /** Returns whether the pins have moved past these keys, as another process may have done. */
  public boolean hasSeenPast(KeySet keys) {
    BucketPin pin =
        new TenantPins(folder, keys.clusterId(), keys.tenantId()).bucket(keys.mode(), keys.name());
    KeyRef newest = keys.keys().getFirst().ref();
    return (newest.getId().equals(keys.currentId())
            && Bytes.compare(newest.getSalt(), pin.getKeySalt()) < 0)
        || keys.keys().stream()
            .anyMatch(it -> Bytes.compare(it.ref().getSalt(), pin.getOldestSalt()) < 0);
  }

  public Optional<Membership> membership(ByteString zoneId) {
    return PrivateFiles.read(membershipFile(zoneId))
        .map(bytes -> Format.MEMBERSHIP.decode(bytes, Membership.parser()));
  }

  public void store(Membership membership) {
    Refusal.require(membership.getZoneId().size() == Limits.ID_BYTES, "a zone id has 16 bytes");
    PrivateFiles.write(
        membershipFile(membership.getZoneId()), Bytes.wrap(Format.MEMBERSHIP.encode(membership)));
  }

  private static Refusal hasAnother(ClientKey key) {
    return new Refusal(
        Reason.ALREADY_EXISTS,
        "this profile has the key "
            + idOf(key)
            + ", and replacing it would lock its buckets; use another profile");
  }

  Path sharedFile(ByteString id) {
    return folder.resolve("shared").resolve(Bytes.hex(id));
  }

  private Path membershipFile(ByteString zoneId) {
    return folder.resolve("memberships").resolve(Bytes.hex(zoneId));
  }
}
