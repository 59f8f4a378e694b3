package dev.hapax.attestation;

import dev.hapax.attestation.dcap.QuotePolicy;
import dev.hapax.attestation.dcap.TcbStatus;
import dev.hapax.attestation.dcap.TrustRoot;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import java.util.HexFormat;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A verifier's settings as text, the same for an enclave's manifest and a client's environment. */
public final class VerifierSettings {
  /** This setting holds the SHA-256 of the root certificate, in hex. The default is Intel's. */
  public static final String TRUST_ROOT = "HAPAX_SGX_ROOT";

  /** This setting lists the allowed statuses, comma-separated and as Intel spells them. */
  public static final String TCB_STATUSES = "HAPAX_SGX_TCB_STATUSES";

  public static final String MIN_EVALUATION = "HAPAX_SGX_MIN_EVALUATION";

  private VerifierSettings() {}

  public static EvidenceVerifier read(Map<String, String> settings, boolean allowSimulated) {
    String root = settings.getOrDefault(TRUST_ROOT, "").strip();
    Refusal.require(root.matches("(\\p{XDigit}{64})?"), TRUST_ROOT + " must be 64 hex digits");
    String statuses = settings.getOrDefault(TCB_STATUSES, "").strip();
    String least = settings.getOrDefault(MIN_EVALUATION, "").strip();
    Refusal.require(least.matches("\\d{0,9}"), MIN_EVALUATION + " must be a whole number");
    return new EvidenceVerifier(
        root.isEmpty() ? TrustRoot.INTEL : new TrustRoot(Bytes.wrap(HexFormat.of().parseHex(root))),
        new QuotePolicy(
            statuses.isEmpty()
                ? QuotePolicy.DEFAULT.allowedStatuses()
                : Stream.of(statuses.split("\\s*,\\s*", -1))
                    .map(TcbStatus::named)
                    .collect(Collectors.toSet()),
            least.isEmpty() ? 0 : Integer.parseInt(least)),
        allowSimulated);
  }
}
