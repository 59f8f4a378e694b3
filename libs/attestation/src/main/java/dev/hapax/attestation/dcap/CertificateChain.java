package dev.hapax.attestation.dcap;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import java.io.IOException;
import java.io.StringReader;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemReader;

/**
 * Certificates from a leaf up to the root. Intel's chains have fixed shapes, so none is searched
 * for: the caller says what must stand in each place.
 */
record CertificateChain(String name, List<SgxCertificate> certificates) {
  private static final int MAX_BYTES = 12 * 1024;

  static CertificateChain parse(ByteString pem, String name, CertificateKind... kinds) {
    InputChecks.requireSize(pem, MAX_BYTES, name);
    List<ByteString> blocks = InputChecks.parse(name, () -> pemBlocks(pem));
    Refusal.require(
        blocks.size() == kinds.length,
        name + " has " + blocks.size() + " certificates, not " + kinds.length);
    return new CertificateChain(
        name,
        IntStream.range(0, kinds.length)
            .mapToObj(i -> SgxCertificate.parse(blocks.get(i), kinds[i], name))
            .toList());
  }

  private static List<ByteString> pemBlocks(ByteString pem) throws IOException {
    List<ByteString> blocks = new ArrayList<>();
    try (PemReader reader = new PemReader(new StringReader(pem.toString(US_ASCII)))) {
      for (PemObject block = reader.readPemObject();
          block != null;
          block = reader.readPemObject()) {
        blocks.add(Bytes.wrap(block.getContent()));
      }
    }
    return blocks;
  }

  SgxCertificate leaf() {
    return certificates.getFirst();
  }

  SgxCertificate root() {
    return certificates.getLast();
  }

  /** Returns the certificate that the root issued, and that the root's CRL can revoke. */
  SgxCertificate belowRoot() {
    return certificates.get(certificates.size() - 2);
  }

  /**
   * Checks all but revocation. The pin covers the whole root, so its own signature adds nothing.
   */
  void check(TrustRoot trustRoot, Instant now) {
    Refusal.forbidUnless(
        root().sha256().equals(trustRoot.sha256()), name + " does not end in the trusted root");
    for (int i = certificates.size() - 2; i >= 0; i--) {
      SgxCertificate certificate = certificates.get(i);
      certificate.signature().check(certificates.get(i + 1), certificate.name());
    }
    for (SgxCertificate certificate : certificates) {
      certificate.validity().check(now, certificate.name());
    }
  }

  Instant expiresAt() {
    return Collections.min(certificates.stream().map(each -> each.validity().end()).toList());
  }
}
