package dev.hapax.attestation.dcap;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.attestation.Collateral;
import java.time.Instant;

/**
 * Verifies SGX DCAP quotes. It does no I/O, reads no clock and keeps no state, so it can run in an
 * enclave and on many threads.
 *
 * <p>Trust runs from the root to a platform's PCK, which signs the report of Intel's quoting
 * enclave, which vouches for an attestation key, which signs the report of the enclave in question.
 */
public final class QuoteVerifier {
  private final TrustRoot root;
  private final QuotePolicy policy;

  public QuoteVerifier(TrustRoot root, QuotePolicy policy) {
    this.root = root;
    this.policy = policy;
  }

  /**
   * Proves that some production enclave on an acceptable platform made the quote. The caller still
   * has to check which one, with {@link VerifiedQuote#expect}.
   *
   * @throws Refusal {@code INVALID} if the input is malformed, {@code FORBIDDEN} for a verdict
   */
  public VerifiedQuote verify(ByteString quoteBytes, Collateral collateral, Instant now) {
    Quote quote = Quote.parse(quoteBytes);
    PckChain pck = PckChain.parse(quote.pckChain());
    pck.chain().check(root, now);
    checkSignatures(quote, pck.chain().leaf().key());

    VerifiedCollateral verified = VerifiedCollateral.verify(collateral, root, now);
    verified.checkNotRevoked(pck.chain());
    Assessment assessment = verified.assess(pck.extension(), quote.qeReport());

    Report report = quote.report();
    checkPolicy(report, assessment, verified.evaluationNumber());
    return new VerifiedQuote(
        report.mrEnclave(),
        report.mrSigner(),
        report.productId(),
        report.svn(),
        report.data(),
        assessment.status(),
        assessment.advisoryIds(),
        Validity.earliest(pck.chain().expiresAt(), verified.expiresAt()));
  }

  private static void checkSignatures(Quote quote, P256PublicKey pck) {
    Refusal.forbidUnless(
        pck.verifiesPlain(quote.qeReport().bytes(), quote.qeReportSignature()),
        "the QE report has a bad signature");
    ByteString binding = Bytes.sha256(quote.attestationKey().concat(quote.qeAuthenticationData()));
    Refusal.forbidUnless(
        quote.qeReport().data().equals(Report.padded(binding)),
        "the QE report does not vouch for the attestation key");
    P256PublicKey attestationKey =
        P256PublicKey.ofCoordinates(quote.attestationKey(), "the attestation key");
    Refusal.forbidUnless(
        attestationKey.verifiesPlain(quote.signedBytes(), quote.signature()),
        "the quote has a bad signature");
  }

  private void checkPolicy(Report report, Assessment assessment, int evaluationNumber) {
    Refusal.forbidUnless(
        !report.isDebug(), "the quote is from a debug enclave, whose host can read its memory");
    Refusal.forbidUnless(
        evaluationNumber >= policy.minimumEvaluationNumber(),
        "the collateral has TCB evaluation data number "
            + evaluationNumber
            + ", below the minimum of "
            + policy.minimumEvaluationNumber());
    Refusal.forbidUnless(
        policy.allowedStatuses().contains(assessment.status()),
        "TCB status "
            + assessment.status()
            + " is not allowed; advisories: "
            + assessment.advisoryIds());
  }
}
