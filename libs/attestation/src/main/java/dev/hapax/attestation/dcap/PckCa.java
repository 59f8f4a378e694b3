package dev.hapax.attestation.dcap;

/** Which of Intel's two CAs certified a platform. Each has its own revocation list. */
public enum PckCa {
  PROCESSOR,
  PLATFORM
}
