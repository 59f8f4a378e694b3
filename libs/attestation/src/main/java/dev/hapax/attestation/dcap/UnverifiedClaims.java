package dev.hapax.attestation.dcap;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Refusal;

/** Reads what a quote or report claims, with no proof. Never base a decision to trust on it. */
public final class UnverifiedClaims {
  /** EREPORT follows the body with a key id and a MAC. */
  private static final int LOCAL_REPORT_BYTES = Report.BYTES + 32 + 16;

  private UnverifiedClaims() {}

  /** Returns the platform model, which decides what collateral to fetch for the quote. */
  public static PlatformModel platformOf(ByteString quote) {
    return PckChain.parse(Quote.parse(quote).pckChain()).platform();
  }

  /** Takes a whole local report or its body. */
  public static ByteString mrEnclaveOfReport(ByteString report) {
    Refusal.require(
        report.size() == LOCAL_REPORT_BYTES || report.size() == Report.BYTES,
        "an SGX report has 432 bytes and its body 384, not " + report.size());
    return new Report(report.substring(0, Report.BYTES)).mrEnclave();
  }
}
