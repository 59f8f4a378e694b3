package dev.hapax.enclave.keys;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.session.Memberships;
import dev.hapax.chunking.FastCdc;
import dev.hapax.crypto.Key;
import dev.hapax.crypto.Prf;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.keys.CharterTerms;
import dev.hapax.protocol.keys.ClientEncryptionSettings;
import dev.hapax.protocol.keys.MemberProof;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.keys.Privacy;
import dev.hapax.protocol.keys.Storage;
import dev.hapax.protocol.keys.ZoneDescriptor;
import dev.hapax.protocol.keys.ZoneSecret;
import org.jspecify.annotations.Nullable;

/** A zone's descriptor and those of its keys that were released to this role. */
public final class ZoneKeys {
  private final ByteString id;
  private final ZoneDescriptor descriptor;
  private volatile ZoneSecret secret;
  private volatile @Nullable FastCdc chunker;

  public ZoneKeys(ZoneSecret secret) {
    this.secret = secret;
    id = idOf(secret);
    descriptor = Format.ZONE_DESCRIPTOR.decode(secret.getZoneDescriptor(), ZoneDescriptor.parser());
  }

  public static ByteString idOf(ZoneSecret secret) {
    return Memberships.zoneId(secret.getZoneDescriptor());
  }

  public static KeyVersions dataKeys(ZoneSecret secret) {
    return new KeyVersions("data key", secret.getDataKeysList());
  }

  /** Takes a later release, in which only the data keys can differ. */
  void update(ZoneSecret released) {
    secret = released;
  }

  public ByteString id() {
    return id;
  }

  public ByteString encodedDescriptor() {
    return secret.getZoneDescriptor();
  }

  public boolean isPrivate() {
    return !descriptor.getMemberSigner().isEmpty();
  }

  /** Refuses a client that a private zone has not admitted. An open zone admits every client. */
  public void requireMember(MemberProof proof, ByteString session, CharterTerms terms) {
    ByteString signer = descriptor.getMemberSigner();
    if (!signer.isEmpty()) {
      ByteString keyId = Memberships.holderOf(proof, session);
      Refusal.forbidUnless(
          Memberships.admits(signer, proof.getMembership(), id, keyId),
          "the zone is private, and its signer has not admitted the key " + Bytes.hex(keyId));
      Refusal.forbidUnless(
          !terms
              .getWithdrawnMembersList()
              .contains(CharterTerms.Member.newBuilder().setZoneId(id).setKeyId(keyId).build()),
          "the cluster's owner has withdrawn the key " + Bytes.hex(keyId) + " from the zone");
    }
  }

  public ClientEncryptionSettings clientEncryption() {
    return descriptor.getSource();
  }

  public Privacy privacy() {
    return descriptor.getPrivacy();
  }

  public Storage storage() {
    return descriptor.getStorage();
  }

  public boolean permits(Mode mode) {
    return descriptor.getModesList().contains(mode);
  }

  /** The chunker is cached, since deriving its table costs more than the rest of a small upload. */
  public FastCdc chunker() {
    FastCdc known = chunker;
    if (known == null) {
      known = new FastCdc(Key.of(secret.getFingerprintKey()).expand(FastCdc.SECRET_BYTES, "gear"));
      chunker = known;
    }
    return known;
  }

  public Prf fingerprinter() {
    return Key.of(secret.getFingerprintKey()).derive("fingerprint").prf();
  }

  /** Claims have their own namespace, so that no client's ciphertext passes for a plain chunk. */
  public Prf claimFingerprinter() {
    return Key.of(secret.getFingerprintKey()).derive("claimed fingerprint").prf();
  }

  public int dataKeyVersion() {
    return dataKeys(secret).latest();
  }

  public Key dataKey(int keyVersion) {
    return dataKeys(secret).get(keyVersion);
  }

  public void requireDataKeyVersion(int keyVersion) {
    dataKeys(secret).requireKnown(keyVersion);
  }

  public boolean isRetired(int keyVersion) {
    return dataKeys(secret).isRetired(keyVersion);
  }

  public Key epochKey() {
    return Key.of(secret.getEpochKey());
  }

  public Key exchangeKey() {
    return Key.of(secret.getExchangeKey());
  }
}
