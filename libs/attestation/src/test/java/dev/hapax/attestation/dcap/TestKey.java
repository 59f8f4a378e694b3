package dev.hapax.attestation.dcap;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1Object;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.DERBitString;
import org.bouncycastle.asn1.DERSequence;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.bouncycastle.crypto.digests.SHA256Digest;
import org.bouncycastle.crypto.ec.CustomNamedCurves;
import org.bouncycastle.crypto.params.ECDomainParameters;
import org.bouncycastle.crypto.params.ECPrivateKeyParameters;
import org.bouncycastle.crypto.signers.DSADigestSigner;
import org.bouncycastle.crypto.signers.DSAEncoding;
import org.bouncycastle.crypto.signers.ECDSASigner;
import org.bouncycastle.crypto.signers.HMacDSAKCalculator;
import org.bouncycastle.crypto.signers.PlainDSAEncoding;
import org.bouncycastle.crypto.signers.StandardDSAEncoding;

/**
 * A P-256 key derived from a text. It signs deterministically, so a failing test can be replayed.
 */
final class TestKey {
  private static final ECDomainParameters CURVE =
      new ECDomainParameters(CustomNamedCurves.getByName("secp256r1"));

  private final BigInteger secret;
  private final byte[] point;

  TestKey(String seed) {
    secret =
        new BigInteger(1, Bytes.sha256(ByteString.copyFromUtf8(seed)).toByteArray())
            .mod(CURVE.getN());
    point = CURVE.getG().multiply(secret).getEncoded(false);
  }

  ByteString coordinates() {
    return ByteString.copyFrom(point).substring(1);
  }

  SubjectPublicKeyInfo info(ASN1ObjectIdentifier curve) {
    return new SubjectPublicKeyInfo(
        new AlgorithmIdentifier(X9ObjectIdentifiers.id_ecPublicKey, curve), point);
  }

  ByteString signPlain(ByteString message) {
    return Bytes.wrap(sign(message, PlainDSAEncoding.INSTANCE));
  }

  /** Makes a certificate or CRL of its to-be-signed part. */
  ByteString signX509(ASN1Object unsigned, AlgorithmIdentifier algorithm) {
    try {
      DERBitString signature =
          new DERBitString(sign(Der.encode(unsigned), StandardDSAEncoding.INSTANCE));
      return Der.encode(new DERSequence(new ASN1Encodable[] {unsigned, algorithm, signature}));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private byte[] sign(ByteString message, DSAEncoding encoding) {
    DSADigestSigner signer =
        new DSADigestSigner(
            new ECDSASigner(new HMacDSAKCalculator(new SHA256Digest())),
            new SHA256Digest(),
            encoding);
    signer.init(true, new ECPrivateKeyParameters(secret, CURVE));
    signer.update(message.toByteArray(), 0, message.size());
    return signer.generateSignature();
  }
}
