package dev.hapax.crypto;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.spec.X509EncodedKeySpec;
import javax.crypto.KeyAgreement;

/** An X25519 key pair. Public keys travel as their 32 raw bytes. */
final class ExchangeKey {
  static final int BYTES = 32;
  private static final String ALGORITHM = "X25519";
  private static final ByteString X509_PREFIX = ByteString.fromHex("302a300506032b656e032100");

  private final KeyPair pair;

  ExchangeKey() {
    try {
      pair = KeyPairGenerator.getInstance(ALGORITHM).generateKeyPair();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  ByteString publicKey() {
    return Bytes.wrap(pair.getPublic().getEncoded()).substring(X509_PREFIX.size());
  }

  /** Both are encoded. By RFC 7748, it is what the private key agrees on with the base point. */
  static ByteString publicKeyOf(ByteString privateKey) {
    byte[] basePoint = new byte[BYTES];
    basePoint[0] = 9;
    try {
      return X509_PREFIX.concat(
          Bytes.wrap(agree(EncodedKeys.privateKey(ALGORITHM, privateKey), Bytes.wrap(basePoint))));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  byte[] agree(ByteString peer) {
    return agree(pair.getPrivate(), peer);
  }

  private static byte[] agree(PrivateKey own, ByteString peer) {
    try {
      KeyAgreement agreement = KeyAgreement.getInstance(ALGORITHM);
      agreement.init(own);
      agreement.doPhase(
          KeyFactory.getInstance(ALGORITHM)
              .generatePublic(new X509EncodedKeySpec(X509_PREFIX.concat(peer).toByteArray())),
          true);
      return agreement.generateSecret();
    } catch (GeneralSecurityException e) {
      throw Refusal.invalid("the peer's key is not a usable X25519 key");
    }
  }
}
