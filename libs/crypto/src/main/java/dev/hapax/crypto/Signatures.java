package dev.hapax.crypto;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.keys.KeyPair;
import java.security.GeneralSecurityException;
import java.security.Signature;

/** Ed25519, with keys in their X.509 and PKCS #8 encodings. A signature is for one purpose only. */
public final class Signatures {
  private static final String ALGORITHM = "Ed25519";

  private Signatures() {}

  public static KeyPair generate() {
    return EncodedKeys.generate(ALGORITHM);
  }

  public static boolean isPublicKey(ByteString encoded) {
    return EncodedKeys.isPublicKey(ALGORITHM, encoded);
  }

  public static ByteString sign(ByteString privateKey, String purpose, ByteString... fields) {
    try {
      Signature signer = Signature.getInstance(ALGORITHM);
      signer.initSign(EncodedKeys.privateKey(ALGORITHM, privateKey));
      signer.update(message(purpose, fields));
      return Bytes.wrap(signer.sign());
    } catch (GeneralSecurityException e) {
      throw Refusal.invalid("that is not an Ed25519 private key");
    }
  }

  /** Returns false also for a malformed key or signature. */
  public static boolean verify(
      ByteString publicKey, ByteString signature, String purpose, ByteString... fields) {
    try {
      Signature verifier = Signature.getInstance(ALGORITHM);
      verifier.initVerify(EncodedKeys.publicKey(ALGORITHM, publicKey));
      verifier.update(message(purpose, fields));
      return verifier.verify(signature.toByteArray());
    } catch (GeneralSecurityException e) {
      return false;
    }
  }

  private static byte[] message(String purpose, ByteString[] fields) {
    return FieldEncoding.encode(ByteString.copyFromUtf8("hapax " + purpose), fields);
  }
}
