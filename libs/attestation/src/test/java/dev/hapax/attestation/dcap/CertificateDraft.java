package dev.hapax.attestation.dcap;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.time.Instant;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.Map;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.asn1.x509.Time;
import org.bouncycastle.asn1.x509.V3TBSCertificateGenerator;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemWriter;

/** A sound certificate that a test may spoil before it is signed. */
final class CertificateDraft {
  static final AlgorithmIdentifier ECDSA_SHA256 =
      new AlgorithmIdentifier(X9ObjectIdentifiers.ecdsa_with_SHA256);

  final Map<ASN1ObjectIdentifier, Extension> extensions = new LinkedHashMap<>();
  String commonName;
  String issuerName;
  TestKey key;
  TestKey signer;
  BigInteger serialNumber;
  ASN1ObjectIdentifier curve = X9ObjectIdentifiers.prime256v1;
  AlgorithmIdentifier algorithm = ECDSA_SHA256;
  Instant notBefore = Instant.parse("2018-01-01T00:00:00Z");
  Instant notAfter = Instant.parse("2099-01-01T00:00:00Z");

  /** Self-signed until it is given an issuer. */
  CertificateDraft(String commonName, TestKey key, int serialNumber) {
    this.commonName = commonName;
    this.issuerName = commonName;
    this.key = key;
    this.signer = key;
    this.serialNumber = BigInteger.valueOf(serialNumber);
    critical(Extension.basicConstraints, new BasicConstraints(false));
    critical(Extension.keyUsage, new KeyUsage(KeyUsage.digitalSignature | KeyUsage.nonRepudiation));
  }

  static X500Name name(String commonName) {
    return new X500Name("CN=" + commonName + ",O=Hapax tests");
  }

  static Extension extension(ASN1ObjectIdentifier id, boolean critical, ASN1Encodable value) {
    try {
      return Extension.create(id, critical, value);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static ByteString pem(CertificateDraft... chain) {
    StringWriter text = new StringWriter();
    try (PemWriter writer = new PemWriter(text)) {
      for (CertificateDraft draft : chain) {
        writer.writeObject(new PemObject("CERTIFICATE", draft.sign().toByteArray()));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return ByteString.copyFromUtf8(text.toString());
  }

  CertificateDraft issuedBy(CertificateDraft issuer) {
    issuerName = issuer.commonName;
    signer = issuer.key;
    return this;
  }

  CertificateDraft asAuthority(int pathLength) {
    critical(Extension.basicConstraints, new BasicConstraints(pathLength));
    critical(Extension.keyUsage, new KeyUsage(KeyUsage.keyCertSign | KeyUsage.cRLSign));
    return this;
  }

  void critical(ASN1ObjectIdentifier id, ASN1Encodable value) {
    extensions.put(id, extension(id, true, value));
  }

  ByteString sign() {
    V3TBSCertificateGenerator certificate = new V3TBSCertificateGenerator();
    certificate.setSerialNumber(new ASN1Integer(serialNumber));
    certificate.setSignature(algorithm);
    certificate.setIssuer(name(issuerName));
    certificate.setSubject(name(commonName));
    certificate.setStartDate(new Time(Date.from(notBefore)));
    certificate.setEndDate(new Time(Date.from(notAfter)));
    certificate.setSubjectPublicKeyInfo(key.info(curve));
    if (!extensions.isEmpty()) {
      certificate.setExtensions(new Extensions(extensions.values().toArray(Extension[]::new)));
    }
    return signer.signX509(certificate.generateTBSCertificate(), algorithm);
  }
}
