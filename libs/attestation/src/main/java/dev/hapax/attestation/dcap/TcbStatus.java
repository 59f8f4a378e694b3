package dev.hapax.attestation.dcap;

import dev.hapax.protocol.Refusal;
import java.util.List;

/** Intel's judgement of a platform's microcode, firmware and configuration. */
public enum TcbStatus {
  UP_TO_DATE("UpToDate"),
  SW_HARDENING_NEEDED("SWHardeningNeeded"),
  CONFIGURATION_NEEDED("ConfigurationNeeded"),
  CONFIGURATION_AND_SW_HARDENING_NEEDED("ConfigurationAndSWHardeningNeeded"),
  OUT_OF_DATE("OutOfDate"),
  OUT_OF_DATE_CONFIGURATION_NEEDED("OutOfDateConfigurationNeeded"),
  REVOKED("Revoked");

  private final String intelName;

  TcbStatus(String intelName) {
    this.intelName = intelName;
  }

  /** Reads Intel's spelling, as collateral and settings have it. */
  public static TcbStatus named(String intelName) {
    for (TcbStatus status : values()) {
      if (status.intelName.equals(intelName)) {
        return status;
      }
    }
    throw Refusal.invalid(
        "unknown TCB status " + intelName + "; the known ones are " + List.of(values()));
  }

  /** Lowers this platform status by that of the quoting enclave, as Intel's verifier does. */
  TcbStatus withQuotingEnclave(TcbStatus quotingEnclave) {
    if (quotingEnclave == UP_TO_DATE) {
      return this;
    }
    if (quotingEnclave == REVOKED) {
      return REVOKED;
    }
    return switch (this) {
      case UP_TO_DATE, SW_HARDENING_NEEDED, OUT_OF_DATE -> OUT_OF_DATE;
      case CONFIGURATION_NEEDED,
          CONFIGURATION_AND_SW_HARDENING_NEEDED,
          OUT_OF_DATE_CONFIGURATION_NEEDED ->
          OUT_OF_DATE_CONFIGURATION_NEEDED;
      case REVOKED -> REVOKED;
    };
  }

  @Override
  public String toString() {
    return intelName;
  }
}
