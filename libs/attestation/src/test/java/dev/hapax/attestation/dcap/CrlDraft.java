package dev.hapax.attestation.dcap;

import com.google.protobuf.ByteString;
import java.math.BigInteger;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.x509.CRLReason;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.asn1.x509.Time;
import org.bouncycastle.asn1.x509.V2TBSCertListGenerator;

/** A sound CRL that a test may spoil before it is signed. */
final class CrlDraft {
  final List<BigInteger> revoked = new ArrayList<>(List.of(BigInteger.valueOf(999)));
  String issuerName;
  TestKey signer;
  Instant thisUpdate;
  Instant nextUpdate;
  Extension extension = CertificateDraft.extension(Extension.cRLNumber, false, new ASN1Integer(1));

  CrlDraft(CertificateDraft issuer, Instant thisUpdate, Instant nextUpdate) {
    this.issuerName = issuer.commonName;
    this.signer = issuer.key;
    this.thisUpdate = thisUpdate;
    this.nextUpdate = nextUpdate;
  }

  ByteString sign() {
    V2TBSCertListGenerator crl = new V2TBSCertListGenerator();
    crl.setSignature(CertificateDraft.ECDSA_SHA256);
    crl.setIssuer(CertificateDraft.name(issuerName));
    crl.setThisUpdate(new Time(Date.from(thisUpdate)));
    if (nextUpdate != null) {
      crl.setNextUpdate(new Time(Date.from(nextUpdate)));
    }
    for (BigInteger serialNumber : revoked) {
      crl.addCRLEntry(
          new ASN1Integer(serialNumber), new Time(Date.from(thisUpdate)), CRLReason.keyCompromise);
    }
    crl.setExtensions(new Extensions(extension));
    return signer.signX509(crl.generateTBSCertList(), CertificateDraft.ECDSA_SHA256);
  }
}
