package dev.hapax.attestation.dcap;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import java.io.IOException;
import java.math.BigInteger;
import java.util.List;
import java.util.Set;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.ASN1String;
import org.bouncycastle.asn1.x500.RDN;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Certificate;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.asn1.x509.KeyUsage;

/**
 * A certificate that is fit for one place in Intel's hierarchy. Its chain checks who signed it.
 *
 * @param name how refusals speak of it
 * @param sgxExtension empty where it has none
 */
record SgxCertificate(
    String name,
    ByteString sha256,
    BigInteger serialNumber,
    ByteString subject,
    String commonName,
    P256PublicKey key,
    Validity validity,
    X509Signature signature,
    ByteString sgxExtension) {

  private static final Set<ASN1ObjectIdentifier> UNDERSTOOD =
      Set.of(Extension.basicConstraints, Extension.keyUsage);

  static SgxCertificate parse(ByteString der, CertificateKind kind, String chainName) {
    String name = kind + " in " + chainName;
    return InputChecks.parse(name, () -> read(der, kind, name));
  }

  private static SgxCertificate read(ByteString der, CertificateKind kind, String name)
      throws IOException {
    Certificate certificate = Der.decode(der, Certificate::getInstance, name);
    Extensions extensions = certificate.getTBSCertificate().getExtensions();
    Refusal.require(extensions != null, name + " has no extensions");
    String commonName = commonName(certificate.getSubject());
    Refusal.forbidUnless(kind.isNamed(commonName), name + " is the wrong kind of certificate");
    checkConstraints(extensions, kind, name);
    Extension sgx = extensions.getExtension(SgxExtension.OID);
    return new SgxCertificate(
        name,
        Bytes.sha256(der),
        certificate.getSerialNumber().getValue(),
        Der.encode(certificate.getSubject()),
        commonName,
        P256PublicKey.of(certificate.getSubjectPublicKeyInfo(), name),
        new Validity(
            certificate.getStartDate().getDate().toInstant(),
            certificate.getEndDate().getDate().toInstant()),
        X509Signature.of(
            certificate.getIssuer(),
            certificate.getTBSCertificate(),
            certificate.getSignatureAlgorithm(),
            certificate.getSignature(),
            name),
        sgx == null ? ByteString.EMPTY : Bytes.wrap(sgx.getExtnValue().getOctets()));
  }

  private static String commonName(X500Name subject) {
    RDN[] names = subject.getRDNs(BCStyle.CN);
    return names.length == 1 && names[0].getFirst().getValue() instanceof ASN1String name
        ? name.getString()
        : "";
  }

  private static void checkConstraints(Extensions extensions, CertificateKind kind, String name) {
    Refusal.forbidUnless(
        UNDERSTOOD.containsAll(List.of(extensions.getCriticalExtensionOIDs())),
        name + " has an unknown critical extension");

    BasicConstraints constraints = BasicConstraints.fromExtensions(extensions);
    boolean isAuthority = constraints != null && constraints.isCA();
    Refusal.forbidUnless(
        isAuthority == kind.isAuthority(),
        name + (isAuthority ? " must not be a CA" : " is not a CA"));
    BigInteger pathLength = constraints == null ? null : constraints.getPathLenConstraint();
    Refusal.forbidUnless(
        pathLength == null
            || pathLength.compareTo(BigInteger.valueOf(kind.authoritiesBelow())) >= 0,
        name + " allows too short a path");

    KeyUsage usage = KeyUsage.fromExtensions(extensions);
    Refusal.forbidUnless(
        usage != null && usage.hasUsages(kind.keyUsage()),
        name + " lacks the key usage for its place");
  }
}
