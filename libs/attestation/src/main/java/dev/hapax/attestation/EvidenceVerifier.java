package dev.hapax.attestation;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.dcap.QuotePolicy;
import dev.hapax.attestation.dcap.QuoteVerifier;
import dev.hapax.attestation.dcap.TrustRoot;
import dev.hapax.attestation.dcap.VerifiedQuote;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.keys.Evidence;
import java.time.Instant;
import java.util.Optional;

/** Checks that some enclave vouches for the report data. The caller checks which one it is. */
public record EvidenceVerifier(TrustRoot root, QuotePolicy policy, boolean allowSimulated) {
  /** Without a quote the enclave is simulated, and its measurement is only a claim. */
  public record Attested(ByteString measurement, Optional<VerifiedQuote> quote) {
    public boolean simulated() {
      return quote.isEmpty();
    }
  }

  public Attested verify(Evidence evidence, ByteString reportData) {
    return switch (evidence.getKindCase()) {
      case DCAP -> {
        Evidence.Dcap dcap = evidence.getDcap();
        VerifiedQuote quote =
            new QuoteVerifier(root, policy)
                .verify(dcap.getQuote(), dcap.getCollateral(), Instant.now());
        quote.expectReportData(reportData);
        yield new Attested(quote.mrEnclave(), Optional.of(quote));
      }
      case SIMULATED -> {
        Refusal.forbidUnless(
            allowSimulated, "the enclave is simulated, so its host can read everything");
        Refusal.forbidUnless(
            evidence.getSimulated().getReportData().equals(reportData),
            "the evidence was not made for this session");
        yield new Attested(evidence.getSimulated().getMeasurement(), Optional.empty());
      }
      case KIND_NOT_SET ->
          throw Refusal.invalid("the evidence is of no kind that this build knows");
    };
  }
}
