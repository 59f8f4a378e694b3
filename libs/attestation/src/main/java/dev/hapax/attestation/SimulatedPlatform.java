package dev.hapax.attestation;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.dcap.QuotePolicy;
import dev.hapax.attestation.dcap.TrustRoot;
import dev.hapax.crypto.Key;
import dev.hapax.protocol.attestation.Collateral;
import dev.hapax.protocol.keys.Evidence;

/** Stands in for SGX with the same messages. It protects nothing from the machine's root. */
public record SimulatedPlatform(ByteString measurement, Key sealingKey) implements Platform {
  @Override
  public boolean simulated() {
    return true;
  }

  @Override
  public Evidence attest(ByteString reportData, Collateral collateral) {
    return Evidence.newBuilder()
        .setSimulated(
            Evidence.Simulated.newBuilder().setMeasurement(measurement).setReportData(reportData))
        .build();
  }

  @Override
  public EvidenceVerifier verifier() {
    return new EvidenceVerifier(TrustRoot.INTEL, QuotePolicy.DEFAULT, true);
  }
}
