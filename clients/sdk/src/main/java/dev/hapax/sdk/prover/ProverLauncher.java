package dev.hapax.sdk.prover;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.SimulatedPlatform;
import dev.hapax.attestation.collateral.CollateralCache;
import dev.hapax.attestation.collateral.CollateralClient;
import dev.hapax.attestation.collateral.CollateralService;
import dev.hapax.attestation.dcap.TrustRoot;
import dev.hapax.bridge.process.EnclaveCommand;
import dev.hapax.bridge.process.ProcessEnclave;
import dev.hapax.crypto.Key;
import dev.hapax.enclave.EnclaveImage;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Enclave;
import dev.hapax.protocol.Enums;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.Launch;
import dev.hapax.protocol.calls.None;
import dev.hapax.protocol.keys.AttestationDocuments;
import dev.hapax.protocol.keys.Evidence;
import dev.hapax.protocol.keys.Role;
import java.net.URI;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Starts the prover's enclave, as {@code HAPAX_PROVER} says.
 *
 * @param image the enclave's jar for a process, or its built folder for Gramine
 * @param pccs where the collateral for a quote comes from, if not from Intel
 */
public record ProverLauncher(Optional<Kind> kind, Optional<Path> image, Optional<String> pccs) {
  public enum Kind {
    OFF,
    SIMULATED,
    PROCESS,
    GRAMINE_SGX;

    public static Kind named(String name) {
      return Stream.of(values())
          .filter(it -> Enums.dashed(it).equals(name))
          .findFirst()
          .orElseThrow(
              () -> Refusal.invalid("HAPAX_PROVER must be off, simulated, process or gramine-sgx"));
    }
  }

  /** By default, a simulated server gets a simulated prover, and a server in SGX gets none. */
  Kind kindFor(boolean serverIsSimulated) {
    return kind.orElse(serverIsSimulated ? Kind.SIMULATED : Kind.OFF);
  }

  /** Starts the enclave. The measurement and the sealing key are used only outside SGX. */
  Enclave start(Kind chosen, ByteString measurement, ByteString sealingKey) {
    if (chosen == Kind.SIMULATED) {
      return EnclaveImage.start(
          Role.PROVER, new SimulatedPlatform(measurement, Key.of(sealingKey)));
    }
    Path path =
        image.orElseThrow(() -> Refusal.invalid("that HAPAX_PROVER needs HAPAX_PROVER_IMAGE"));
    var process =
        new ProcessEnclave(
            chosen == Kind.PROCESS
                ? EnclaveCommand.plainJvm(path)
                : EnclaveCommand.gramine("gramine-sgx", path),
            Launch.newBuilder()
                .setRole(Role.PROVER)
                .setSimulatedMeasurement(measurement)
                .setSimulatedSealingKey(sealingKey)
                .build());
    process.awaitStart();
    return process;
  }

  AttestationDocuments documentsFor(Enclave prover, TrustRoot root) {
    Evidence evidence = Calls.DESCRIBE.invoke(prover, None.getDefaultInstance()).getEvidence();
    if (!evidence.hasDcap()) {
      return AttestationDocuments.getDefaultInstance();
    }
    CollateralService service =
        pccs.map(url -> CollateralService.at(URI.create(url))).orElse(CollateralService.INTEL);
    var collateral =
        new CollateralCache(new CollateralClient(service, root), InstantSource.system());
    return AttestationDocuments.newBuilder()
        .setCollateral(collateral.forQuote(evidence.getDcap().getQuote()))
        .build();
  }
}
