package dev.hapax.attestation.dcap;

import dev.hapax.protocol.Refusal;
import java.util.Set;

/**
 * The conditions under which a verifier accepts a genuine quote.
 *
 * @param minimumEvaluationNumber the lowest {@code tcbEvaluationDataNumber} of collateral. Unlike
 *     expiry, it holds against a host that lies about the time.
 */
public record QuotePolicy(Set<TcbStatus> allowedStatuses, int minimumEvaluationNumber) {
  public static final QuotePolicy DEFAULT =
      new QuotePolicy(Set.of(TcbStatus.UP_TO_DATE, TcbStatus.SW_HARDENING_NEEDED), 0);

  public QuotePolicy {
    allowedStatuses = Set.copyOf(allowedStatuses);
    Refusal.require(!allowedStatuses.isEmpty(), "at least one TCB status must be allowed");
    Refusal.require(
        !allowedStatuses.contains(TcbStatus.REVOKED), "TCB status Revoked can never be allowed");
    Refusal.require(
        minimumEvaluationNumber >= 0, "the minimum TCB evaluation data number is negative");
  }
}
