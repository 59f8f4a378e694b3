package dev.hapax.attestation.session;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Key;
import dev.hapax.crypto.Signatures;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.keys.KeyPair;
import dev.hapax.protocol.keys.MemberProof;

/** The public ids of a client's keys, and the signatures that admit a client to a private zone. */
public final class Memberships {
  private static final String PURPOSE = "zone membership";
  private static final String POSSESSION = "member proof";

  private Memberships() {}

  /** Returns the id of a client key that encrypts recipes. */
  public static ByteString keyId(Key clientKey) {
    return Bytes.wrap(clientKey.expand(Limits.ID_BYTES, "client key id"));
  }

  /** Returns the id of a profile's key pair, which derives from the public key. */
  public static ByteString memberId(ByteString publicKey) {
    return Bytes.sha256(publicKey).substring(0, Limits.ID_BYTES);
  }

  /** Signs a value that only this session has, so the proof is of no use in another. */
  public static MemberProof prove(KeyPair key, ByteString membership, ByteString session) {
    return MemberProof.newBuilder()
        .setMembership(membership)
        .setPublicKey(key.getPublicKey())
        .setSignature(Signatures.sign(key.getPrivateKey(), POSSESSION, session))
        .build();
  }

  /** Returns the id of the key that the proof shows its sender to hold. */
  public static ByteString holderOf(MemberProof proof, ByteString session) {
    if (!proof.getSecret().isEmpty()) {
      return keyId(Key.of(proof.getSecret()));
    }
    Refusal.forbidUnless(
        Signatures.verify(proof.getPublicKey(), proof.getSignature(), POSSESSION, session),
        "the zone is private, and the client has not proved its key");
    return memberId(proof.getPublicKey());
  }

  public static ByteString zoneId(ByteString descriptor) {
    return Bytes.sha256(descriptor).substring(0, Limits.ID_BYTES);
  }

  public static ByteString sign(ByteString signerPrivateKey, ByteString zoneId, ByteString keyId) {
    return Signatures.sign(signerPrivateKey, PURPOSE, zoneId, keyId);
  }

  public static boolean admits(
      ByteString signer, ByteString membership, ByteString zoneId, ByteString keyId) {
    return Signatures.verify(signer, membership, PURPOSE, zoneId, keyId);
  }
}
