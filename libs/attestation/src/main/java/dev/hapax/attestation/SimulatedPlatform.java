package dev.hapax.attestation;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Key;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.Evidence;

/** Stands in for SGX with the same messages. It protects nothing from the machine's root. */
public record SimulatedPlatform(ByteString measurement, Key sealingKey) implements Platform {
  @Override
  public boolean simulated() {
    return true;
  }

  @Override
  public Evidence attest(ByteString reportData) {
    return Evidence.newBuilder()
        .setSimulated(
            Evidence.Simulated.newBuilder().setMeasurement(measurement).setReportData(reportData))
        .build();
  }

  @Override
  public ByteString verify(Evidence evidence, ByteString reportData) {
    if (!evidence.hasSimulated() || !evidence.getSimulated().getReportData().equals(reportData)) {
      throw new Refusal(Reason.FORBIDDEN, "the evidence was not made for this session");
    }
    return evidence.getSimulated().getMeasurement();
  }
}
