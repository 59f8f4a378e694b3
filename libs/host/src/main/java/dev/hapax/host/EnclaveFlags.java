package dev.hapax.host;

import dev.hapax.attestation.collateral.CollateralService;
import dev.hapax.protocol.Refusal;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that say where a program's enclave runs. */
public final class EnclaveFlags {
  @Option(
      names = "--enclave",
      paramLabel = "MODE",
      description = "simulated, process, gramine-direct or gramine-sgx.")
  private @Nullable String mode;

  @Option(
      names = "--enclave-image",
      paramLabel = "PATH",
      description = "A folder from bin/enclave, or for process a jar (default: this build's).")
  private @Nullable Path image;

  @Option(
      names = "--pccs",
      paramLabel = "URL",
      description = "Where SGX collateral comes from (default: Intel's service).")
  private @Nullable URI pccs;

  /** A cluster has no default mode, so that its operator never gets a simulation by accident. */
  public Enclaves.Choice choice() {
    Refusal.require(mode != null, "--enclave is needed: one of " + List.of(EnclaveMode.values()));
    return choiceOrSimulated();
  }

  public Enclaves.Choice choiceOrSimulated() {
    EnclaveMode chosen = mode == null ? EnclaveMode.SIMULATED : EnclaveMode.named(mode);
    Refusal.require(
        chosen != EnclaveMode.SIMULATED || image == null,
        "a simulated enclave has no image to choose");
    Path path =
        Optional.ofNullable(image)
            .orElseGet(() ->
                chosen.isGramine()
                    ? Path.of(System.getenv().getOrDefault("HAPAX_ENCLAVE_IMAGE", "enclave-image"))
                    : Enclaves.ownJar());
    chosen.requireAvailable(path);
    return new Enclaves.Choice(
        chosen, path, pccs == null ? CollateralService.INTEL.baseUrl() : pccs);
  }
}
