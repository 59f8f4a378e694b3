package dev.hapax.crypto;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.keys.KeyPair;
import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.security.KeyFactory;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.spec.PKCS8EncodedKeySpec;
import java.security.spec.X509EncodedKeySpec;

/** Converts Ed25519 and X25519 keys to and from their X.509 and PKCS #8 encodings. */
final class EncodedKeys {
  private static final int PUBLIC_KEY_BYTES = 44;

  private EncodedKeys() {}

  static KeyPair generate(String algorithm) {
    try {
      var pair = KeyPairGenerator.getInstance(algorithm).generateKeyPair();
      return KeyPair.newBuilder()
          .setPublicKey(Bytes.wrap(pair.getPublic().getEncoded()))
          .setPrivateKey(Bytes.wrap(pair.getPrivate().getEncoded()))
          .build();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  static PublicKey publicKey(String algorithm, ByteString encoded) throws GeneralSecurityException {
    if (encoded.size() != PUBLIC_KEY_BYTES) {
      throw new InvalidKeyException("wrong length");
    }
    return KeyFactory.getInstance(algorithm)
        .generatePublic(new X509EncodedKeySpec(encoded.toByteArray()));
  }

  static PrivateKey privateKey(String algorithm, ByteString encoded)
      throws GeneralSecurityException {
    return KeyFactory.getInstance(algorithm)
        .generatePrivate(new PKCS8EncodedKeySpec(encoded.toByteArray()));
  }

  static boolean isPublicKey(String algorithm, ByteString encoded) {
    try {
      var _ = publicKey(algorithm, encoded);
      return true;
    } catch (GeneralSecurityException e) {
      return false;
    }
  }
}
