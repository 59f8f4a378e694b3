package dev.hapax.attestation.dcap;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Refusal;
import java.io.IOException;
import java.math.BigInteger;
import java.time.Instant;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.bouncycastle.asn1.x509.CertificateList;
import org.bouncycastle.asn1.x509.Extensions;

/** A CRL that is authentic and current. */
record RevocationList(Set<BigInteger> serialNumbers, Validity validity) {
  private static final int MAX_BYTES = 256 * 1024;

  static RevocationList verify(ByteString der, SgxCertificate issuer, Instant now, String name) {
    InputChecks.requireSize(der, MAX_BYTES, name);
    RevocationList list = InputChecks.parse(name, () -> read(der, issuer, name));
    list.validity.check(now, name);
    return list;
  }

  private static RevocationList read(ByteString der, SgxCertificate issuer, String name)
      throws IOException {
    CertificateList crl = Der.decode(der, CertificateList::getInstance, name);
    X509Signature.of(
            crl.getIssuer(),
            crl.getTBSCertList(),
            crl.getSignatureAlgorithm(),
            crl.getSignature(),
            name)
        .check(issuer, name);
    // A critical extension would make this a partial or delta list, where absence proves nothing.
    Extensions extensions = crl.getTBSCertList().getExtensions();
    Refusal.forbidUnless(
        extensions == null || extensions.getCriticalExtensionOIDs().length == 0,
        name + " has an unknown critical extension");
    Refusal.require(crl.getNextUpdate() != null, name + " has no next update");
    return new RevocationList(
        Stream.of(crl.getRevokedCertificates())
            .map(entry -> entry.getUserCertificate().getValue())
            .collect(Collectors.toUnmodifiableSet()),
        new Validity(
            crl.getThisUpdate().getDate().toInstant(), crl.getNextUpdate().getDate().toInstant()));
  }

  /** The certificate must be from this list's issuer. */
  void check(SgxCertificate certificate) {
    Refusal.forbidUnless(
        !serialNumbers.contains(certificate.serialNumber()), certificate.name() + " is revoked");
  }
}
