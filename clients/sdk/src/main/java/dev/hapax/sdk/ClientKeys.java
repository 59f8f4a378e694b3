package dev.hapax.sdk;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.session.Memberships;
import dev.hapax.protocol.Armor;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.client.ClientKey;
import dev.hapax.protocol.client.KeyExport;
import dev.hapax.protocol.client.Membership;
import dev.hapax.protocol.client.SharedKey;
import dev.hapax.sdk.transport.Retries;
import dev.hapax.sdk.trust.KeyFiles;
import dev.hapax.sdk.trust.Keystore;
import dev.hapax.sdk.trust.PrivateFiles;
import dev.hapax.sdk.trust.TextFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * A profile's key, from which the keys of its buckets, volumes and mounts derive. Nothing makes it
 * but {@link #create}. Where a method takes a passphrase, an empty one stands for none.
 */
public final class ClientKeys {
  private final Keystore keystore;
  private final Consumer<String> notices;

  public ClientKeys(ClientSettings settings) {
    keystore = new Keystore(settings.folder());
    notices = settings.notices();
  }

  public boolean exists() {
    return Retries.once(() -> keystore.key().isPresent());
  }

  /**
   * Writes the export of a new key to a new file, and only then makes it the profile's key. Returns
   * its id. It never replaces a key.
   */
  public String create(Path export) throws IOException {
    return create(export, new char[0]);
  }

  public String create(Path export, char[] passphrase) throws IOException {
    ClientKey key = Keystore.generate();
    String line =
        Retries.once(() -> {
          keystore.requireNoKey();
          return KeyFiles.encode(Format.KEY_EXPORT, keystore.transfer().export(key), passphrase);
        });
    PrivateFiles.create(export, line + "\n");
    return Retries.once(() -> {
      keystore.storeIfAbsent(key);
      return Keystore.idOf(key);
    });
  }

  /** Returns the key's id, which is public. */
  public String id() {
    return Retries.once(() -> Keystore.idOf(keystore.requireKey()));
  }

  /** Returns the public id that version 0.1.0 gave the key, if that version made it. */
  public Optional<String> legacyId() {
    return Retries.once(() -> Keystore.legacyIdOf(keystore.requireKey()));
  }

  /** Returns the public key that the operator needs to make a zone private to this key. */
  public String zoneSigner() {
    return Retries.once(() -> Bytes.hex(keystore.requireKey().getSigner().getPublicKey()));
  }

  /** Returns the secret key, with the pins, memberships and shared keys, as one line of text. */
  public String export() {
    return export(new char[0]);
  }

  public String export(char[] passphrase) {
    return Retries.once(() ->
        KeyFiles.encode(
            Format.KEY_EXPORT, keystore.transfer().export(keystore.requireKey()), passphrase));
  }

  /**
   * Takes an export, or the share of a bucket or volume, and returns that key's id. It never
   * replaces another key, and sheds no pin.
   */
  public String importFrom(byte[] exported) {
    return importFrom(
        exported,
        () -> {
          throw Refusal.invalid("the file needs its passphrase");
        });
  }

  /** Imports a file, and asks for the passphrase only if the file has one. */
  public String importFrom(byte[] exported, Supplier<char[]> passphrase) {
    return Retries.once(() -> {
      ByteString content = KeyFiles.decode(exported, passphrase);
      return Format.SHARED_KEY.isKindOf(content)
          ? keystore
              .transfer()
              .importShare(Format.SHARED_KEY.decode(content, SharedKey.parser()), notices)
          : keystore.transfer().importAll(Format.KEY_EXPORT.decode(content, KeyExport.parser()));
    });
  }

  /** Signs a private zone's membership for another client's key, and returns it as one line. */
  public String admit(String zoneId, String keyId) {
    return Retries.once(() -> {
      Membership.Builder membership =
          Membership.newBuilder().setZoneId(id(zoneId, "zone")).setKeyId(id(keyId, "key"));
      ByteString signer = keystore.requireKey().getSigner().getPrivateKey();
      membership.setSignature(
          Memberships.sign(signer, membership.getZoneId(), membership.getKeyId()));
      return Armor.encode(Format.MEMBERSHIP, membership.build());
    });
  }

  /** Keeps a membership that {@link #admit} made for this key, and returns the zone's id. */
  public String join(byte[] text) {
    return Retries.once(() -> {
      Membership membership =
          Armor.decode(Format.MEMBERSHIP, TextFiles.decode(text), Membership.parser());
      String ours = Keystore.idOf(keystore.requireKey());
      String named = Bytes.hex(membership.getKeyId());
      Refusal.require(
          named.equals(ours) || legacyId().equals(Optional.of(named)),
          "that membership is for the key " + named + ", and this profile's is " + ours);
      keystore.store(membership);
      return Bytes.hex(membership.getZoneId());
    });
  }

  static ByteString id(String text, String kind) {
    Refusal.require(text.matches("\\p{XDigit}{32}"), "a " + kind + " id has 32 hex digits");
    return Bytes.wrap(HexFormat.of().parseHex(text));
  }
}
