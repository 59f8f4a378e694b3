package dev.hapax.sdk;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.session.Memberships;
import dev.hapax.protocol.Armor;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.client.KeyExport;
import dev.hapax.protocol.client.Membership;
import dev.hapax.sdk.transport.Retries;
import dev.hapax.sdk.trust.Keystore;
import java.util.HexFormat;
import java.util.function.Consumer;

/** A profile's key: its identity in sealed buckets, and its say in private zones. */
public final class ClientKeys {
  private final Keystore keystore;
  private final Consumer<String> notices;

  public ClientKeys(ClientSettings settings) {
    keystore = new Keystore(settings.folder());
    notices = settings.notices();
  }

  /** Public. Makes the key if there is none. */
  public String id() {
    return Retries.once(() -> Keystore.idOf(keystore.keyOrNew(notices)));
  }

  /**
   * Public: what the operator needs to make a zone private to this key. Makes it if there is none.
   */
  public String zoneSigner() {
    return Retries.once(() -> Bytes.hex(keystore.keyOrNew(notices).getSigner().getPublicKey()));
  }

  /** The secret key, with the pins and memberships, as one line of text. */
  public String export() {
    return Retries.once(() -> Armor.encode(Format.KEY_EXPORT, keystore.export()));
  }

  /** Returns the key's id. It never replaces another key, or a pin that is there already. */
  public String importFrom(byte[] exported) {
    return Retries.once(
        () -> keystore.importAll(Armor.decode(Format.KEY_EXPORT, exported, KeyExport.parser())));
  }

  /** As a private zone's signer: a membership for another client's key, as one line of text. */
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
      Membership membership = Armor.decode(Format.MEMBERSHIP, text, Membership.parser());
      String ours = Keystore.idOf(keystore.requireKey());
      Refusal.require(
          Bytes.hex(membership.getKeyId()).equals(ours),
          "that membership is for the key "
              + Bytes.hex(membership.getKeyId())
              + ", and this profile's is "
              + ours);
      keystore.keep(membership);
      return Bytes.hex(membership.getZoneId());
    });
  }

  private static ByteString id(String text, String kind) {
    Refusal.require(text.matches("\\p{XDigit}{32}"), "a " + kind + " id has 32 hex digits");
    return Bytes.wrap(HexFormat.of().parseHex(text));
  }
}
