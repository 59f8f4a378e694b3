package dev.hapax.standalone.cluster;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.DurableFiles;
import dev.hapax.protocol.Bytes;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import java.util.Map;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509ExtensionUtils;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** A certificate for loopback, from an authority whose key is thrown away. */
public final class Certificates {
  private static final X500Name AUTHORITY = new X500Name("CN=Hapax local authority");
  private static final Duration LIFE = Duration.ofDays(3650);

  private Certificates() {}

  /** Writes tls.crt, tls.key and ca.crt, and for Kafka the first two in both.pem. */
  public static void writeTo(Path folder) throws IOException {
    try {
      KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
      generator.initialize(256);
      KeyPair authority = generator.generateKeyPair();
      KeyPair own = generator.generateKeyPair();
      var ids = new JcaX509ExtensionUtils();
      String ca =
          sign(
              authority,
              draft(AUTHORITY, authority)
                  .addExtension(Extension.basicConstraints, true, new BasicConstraints(0))
                  .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.keyCertSign))
                  .addExtension(
                      Extension.subjectKeyIdentifier,
                      false,
                      ids.createSubjectKeyIdentifier(authority.getPublic())));
      String certificate =
          sign(
              authority,
              draft(new X500Name("CN=localhost"), own)
                  .addExtension(
                      Extension.authorityKeyIdentifier,
                      false,
                      ids.createAuthorityKeyIdentifier(authority.getPublic()))
                  .addExtension(
                      Extension.subjectAlternativeName,
                      false,
                      new GeneralNames(
                          new GeneralName[] {
                            new GeneralName(GeneralName.dNSName, "localhost"),
                            new GeneralName(GeneralName.iPAddress, "127.0.0.1")
                          })));
      String key = pem("PRIVATE KEY", own.getPrivate().getEncoded());
      DurableFiles.createFolder(folder);
      for (var file :
          Map.of(
                  "tls.key",
                  key,
                  "tls.crt",
                  certificate,
                  "both.pem",
                  key + certificate,
                  "ca.crt",
                  ca)
              .entrySet()) {
        DurableFiles.write(folder.resolve(file.getKey()), ByteString.copyFromUtf8(file.getValue()));
      }
    } catch (GeneralSecurityException | OperatorCreationException e) {
      throw new IllegalStateException(e);
    }
  }

  @SuppressWarnings("JavaUtilDate") // Bouncy Castle takes only Date.
  private static X509v3CertificateBuilder draft(X500Name subject, KeyPair key) {
    Instant from = Instant.now().minus(Duration.ofHours(1));
    return new JcaX509v3CertificateBuilder(
        AUTHORITY,
        new BigInteger(1, Bytes.randomId().toByteArray()),
        Date.from(from),
        Date.from(from.plus(LIFE)),
        subject,
        key.getPublic());
  }

  private static String sign(KeyPair authority, X509v3CertificateBuilder draft)
      throws IOException, OperatorCreationException {
    return pem(
        "CERTIFICATE",
        draft
            .build(new JcaContentSignerBuilder("SHA256withECDSA").build(authority.getPrivate()))
            .getEncoded());
  }

  private static String pem(String kind, byte[] content) {
    return "-----BEGIN "
        + kind
        + "-----\n"
        + Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(content)
        + "\n-----END "
        + kind
        + "-----\n";
  }
}
