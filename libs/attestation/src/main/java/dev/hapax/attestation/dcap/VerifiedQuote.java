package dev.hapax.attestation.dcap;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import java.time.Instant;
import java.util.List;

/**
 * What a genuine enclave has said about itself. It may be anybody's: see {@link #expect}.
 *
 * @param advisoryIds Intel's advisories for the platform and its quoting enclave, sorted
 * @param expiresAt when the first certificate or piece of collateral behind this verdict expires
 */
public record VerifiedQuote(
    ByteString mrEnclave,
    ByteString mrSigner,
    int productId,
    int svn,
    ByteString reportData,
    TcbStatus tcbStatus,
    List<String> advisoryIds,
    Instant expiresAt) {

  public VerifiedQuote {
    advisoryIds = List.copyOf(advisoryIds);
  }

  /** Refuses any other measurement or report data. */
  public void expect(ByteString expectedMrEnclave, ByteString expectedReportData) {
    Refusal.forbidUnless(
        mrEnclave.equals(expectedMrEnclave),
        "the enclave's measurement is "
            + Bytes.hex(mrEnclave)
            + ", not the expected "
            + Bytes.hex(expectedMrEnclave));
    expectReportData(expectedReportData);
  }

  /** Compares all 64 bytes: a shorter value must be followed by zeros. */
  public void expectReportData(ByteString expected) {
    Refusal.require(
        !expected.isEmpty() && expected.size() <= Report.DATA_BYTES,
        "expected report data must have 1 to 64 bytes");
    Refusal.forbidUnless(
        reportData.equals(Report.padded(expected)),
        "the quote's report data is not the expected value");
  }
}
