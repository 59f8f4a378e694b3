package dev.hapax.attestation.dcap;

import org.bouncycastle.asn1.x509.KeyUsage;

/** The places in Intel's hierarchy, and what a certificate must say to fill one. */
enum CertificateKind {
  ROOT("the root certificate"),
  PCK_CA("the PCK CA certificate"),
  PCK("the PCK certificate"),
  TCB_SIGNING("the TCB signing certificate");

  static final String PROCESSOR_CA_NAME = "Intel SGX PCK Processor CA";
  static final String PLATFORM_CA_NAME = "Intel SGX PCK Platform CA";

  private final String description;

  CertificateKind(String description) {
    this.description = description;
  }

  /** Intel sets no extended key usage: only the name tells a platform's key from a TCB signer's. */
  boolean isNamed(String commonName) {
    return switch (this) {
      case ROOT -> commonName.equals("Intel SGX Root CA");
      case PCK_CA -> commonName.equals(PROCESSOR_CA_NAME) || commonName.equals(PLATFORM_CA_NAME);
      case PCK -> commonName.equals("Intel SGX PCK Certificate");
      case TCB_SIGNING -> commonName.equals("Intel SGX TCB Signing");
    };
  }

  boolean isAuthority() {
    return this == ROOT || this == PCK_CA;
  }

  int authoritiesBelow() {
    return this == ROOT ? 1 : 0;
  }

  int keyUsage() {
    return isAuthority() ? KeyUsage.keyCertSign | KeyUsage.cRLSign : KeyUsage.digitalSignature;
  }

  @Override
  public String toString() {
    return description;
  }
}
