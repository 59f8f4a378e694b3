package dev.hapax.attestation.dcap;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Refusal;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.bouncycastle.crypto.digests.SHA256Digest;
import org.bouncycastle.crypto.ec.CustomNamedCurves;
import org.bouncycastle.crypto.params.ECDomainParameters;
import org.bouncycastle.crypto.params.ECPublicKeyParameters;
import org.bouncycastle.crypto.signers.DSADigestSigner;
import org.bouncycastle.crypto.signers.DSAEncoding;
import org.bouncycastle.crypto.signers.ECDSASigner;
import org.bouncycastle.crypto.signers.PlainDSAEncoding;
import org.bouncycastle.crypto.signers.StandardDSAEncoding;

/** A public key for ECDSA on P-256 with SHA-256, the only algorithm in SGX attestation. */
final class P256PublicKey {
  static final int KEY_BYTES = 64;
  static final int SIGNATURE_BYTES = 64;

  private static final ECDomainParameters CURVE =
      new ECDomainParameters(CustomNamedCurves.getByName("secp256r1"));
  private static final AlgorithmIdentifier KEY_ALGORITHM =
      new AlgorithmIdentifier(X9ObjectIdentifiers.id_ecPublicKey, X9ObjectIdentifiers.prime256v1);
  private static final ByteString UNCOMPRESSED = ByteString.copyFrom(new byte[] {4});

  private final ECPublicKeyParameters key;

  private P256PublicKey(byte[] point) {
    // Both calls refuse a point that is not on the curve.
    key = new ECPublicKeyParameters(CURVE.getCurve().decodePoint(point), CURVE);
  }

  static P256PublicKey ofCoordinates(ByteString coordinates, String name) {
    return InputChecks.parse(
        name, () -> new P256PublicKey(UNCOMPRESSED.concat(coordinates).toByteArray()));
  }

  static P256PublicKey of(SubjectPublicKeyInfo info, String owner) {
    Refusal.require(
        info.getAlgorithm().equals(KEY_ALGORITHM), owner + " does not hold a P-256 key");
    return new P256PublicKey(info.getPublicKeyData().getOctets());
  }

  boolean isSameKey(P256PublicKey other) {
    return key.getQ().equals(other.key.getQ());
  }

  /** Verifies a signature that has r and s side by side, as in quotes and signed JSON. */
  boolean verifiesPlain(ByteString message, ByteString signature) {
    return verifies(message, signature, PlainDSAEncoding.INSTANCE);
  }

  /** Verifies a signature that has r and s in DER, as in X.509. */
  boolean verifiesDer(ByteString message, ByteString signature) {
    return verifies(message, signature, StandardDSAEncoding.INSTANCE);
  }

  private boolean verifies(ByteString message, ByteString signature, DSAEncoding encoding) {
    DSADigestSigner verifier = new DSADigestSigner(new ECDSASigner(), new SHA256Digest(), encoding);
    verifier.init(false, key);
    verifier.update(message.toByteArray(), 0, message.size());
    return verifier.verifySignature(signature.toByteArray());
  }
}
