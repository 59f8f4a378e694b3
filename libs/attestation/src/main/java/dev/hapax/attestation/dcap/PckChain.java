package dev.hapax.attestation.dcap;

import com.google.protobuf.ByteString;

/** The chain in a quote: the platform's provisioning certification key (PCK), its CA, the root. */
record PckChain(CertificateChain chain, SgxExtension extension) {
  static PckChain parse(ByteString pem) {
    CertificateChain chain =
        CertificateChain.parse(
            pem,
            "the quote's chain",
            CertificateKind.PCK,
            CertificateKind.PCK_CA,
            CertificateKind.ROOT);
    return new PckChain(chain, SgxExtension.parse(chain.leaf().sgxExtension()));
  }

  static PckCa kindOf(SgxCertificate ca) {
    return ca.commonName().equals(CertificateKind.PROCESSOR_CA_NAME)
        ? PckCa.PROCESSOR
        : PckCa.PLATFORM;
  }

  PlatformModel platform() {
    return new PlatformModel(extension.fmspc(), kindOf(chain.belowRoot()));
  }
}
