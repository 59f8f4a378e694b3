package dev.hapax.crypto;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.keys.KeyPair;
import java.security.GeneralSecurityException;
import javax.crypto.KeyAgreement;

/** An X25519 key pair. Public keys travel as their 32 raw bytes. */
final class ExchangeKey {
  static final int BYTES = 32;
  private static final String ALGORITHM = "X25519";
  private static final ByteString X509_PREFIX = ByteString.fromHex("302a300506032b656e032100");

  private final KeyPair pair = EncodedKeys.generate(ALGORITHM);

  ByteString publicKey() {
    return pair.getPublicKey().substring(X509_PREFIX.size());
  }

  /** Derives the public key by multiplying the base point (RFC 7748). Both keys are encoded. */
  static ByteString publicKeyOf(ByteString privateKey) {
    byte[] basePoint = new byte[BYTES];
    basePoint[0] = 9;
    return X509_PREFIX.concat(Bytes.wrap(agree(privateKey, Bytes.wrap(basePoint))));
  }

  byte[] agree(ByteString peer) {
    return agree(pair.getPrivateKey(), peer);
  }

  private static byte[] agree(ByteString privateKey, ByteString peer) {
    try {
      KeyAgreement agreement = KeyAgreement.getInstance(ALGORITHM);
      agreement.init(EncodedKeys.privateKey(ALGORITHM, privateKey));
      agreement.doPhase(EncodedKeys.publicKey(ALGORITHM, X509_PREFIX.concat(peer)), true);
      return agreement.generateSecret();
    } catch (GeneralSecurityException e) {
      throw Refusal.invalid("the peer's key is not a usable X25519 key");
    }
  }
}
