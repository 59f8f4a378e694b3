package dev.hapax.attestation.session;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Key;
import dev.hapax.crypto.Signatures;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Limits;

/** A client key's public id, and the signature that admits it to a private zone. */
public final class Memberships {
  private static final String PURPOSE = "zone membership";

  private Memberships() {}

  public static ByteString keyId(Key clientKey) {
    return Bytes.wrap(clientKey.expand(Limits.ID_BYTES, "client key id"));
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
