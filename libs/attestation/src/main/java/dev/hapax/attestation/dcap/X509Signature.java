package dev.hapax.attestation.dcap;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import java.io.IOException;
import org.bouncycastle.asn1.ASN1BitString;
import org.bouncycastle.asn1.ASN1Object;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;

/** The signature of a certificate or CRL, with the signed bytes and the claimed issuer. */
record X509Signature(ByteString issuer, ByteString signedBytes, ByteString signature) {
  private static final AlgorithmIdentifier ALGORITHM =
      new AlgorithmIdentifier(X9ObjectIdentifiers.ecdsa_with_SHA256);
  private static final int MAX_DER_BYTES = 72;

  static X509Signature of(
      X500Name issuer,
      ASN1Object signed,
      AlgorithmIdentifier algorithm,
      ASN1BitString signature,
      String name)
      throws IOException {
    byte[] octets = signature.getOctets();
    Refusal.require(
        algorithm.equals(ALGORITHM) && octets.length <= MAX_DER_BYTES,
        name + " is not signed with ECDSA P-256 and SHA-256");
    return new X509Signature(Der.encode(issuer), Der.encode(signed), Bytes.wrap(octets));
  }

  void check(SgxCertificate signer, String name) {
    Refusal.forbidUnless(
        issuer.equals(signer.subject()), name + " was not issued by " + signer.name());
    Refusal.forbidUnless(
        signer.key().verifiesDer(signedBytes, signature), name + " has a bad signature");
  }
}
