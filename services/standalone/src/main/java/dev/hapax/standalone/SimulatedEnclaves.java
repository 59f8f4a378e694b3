package dev.hapax.standalone;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.SimulatedPlatform;
import dev.hapax.bridge.EnclaveClient;
import dev.hapax.crypto.Key;
import dev.hapax.enclave.EnclaveImage;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.keys.Role;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.io.InputStream;

/** Starts enclaves inside this process, behind the same bytes-only calls as real ones. */
final class SimulatedEnclaves {
  private final SimulatedPlatform platform;
  private final MeterRegistry metrics;

  SimulatedEnclaves(ByteString sealingKey, MeterRegistry metrics) throws IOException {
    platform = new SimulatedPlatform(measure(), Key.of(sealingKey));
    this.metrics = metrics;
  }

  EnclaveClient start(Role role) {
    return new EnclaveClient(EnclaveImage.start(role, platform), metrics);
  }

  private static ByteString measure() throws IOException {
    try (InputStream jar =
        EnclaveImage.class.getProtectionDomain().getCodeSource().getLocation().openStream()) {
      return Bytes.sha256(ByteString.readFrom(jar));
    }
  }
}
