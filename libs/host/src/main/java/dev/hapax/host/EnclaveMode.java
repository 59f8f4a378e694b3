package dev.hapax.host;

import dev.hapax.protocol.Enums;
import dev.hapax.protocol.Refusal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Where the enclave jar runs. */
public enum EnclaveMode {
  SIMULATED,
  PROCESS,
  GRAMINE_DIRECT,
  GRAMINE_SGX;

  static EnclaveMode named(String name) {
    return Stream.of(values())
        .filter(mode -> mode.toString().equals(name))
        .findFirst()
        .orElseThrow(() -> Refusal.invalid("--enclave must be one of " + List.of(values())));
  }

  boolean isGramine() {
    return this == GRAMINE_DIRECT || this == GRAMINE_SGX;
  }

  /**
   * Refuses, naming what is missing, if this mode cannot run. It never falls back to a weaker one.
   */
  public void requireAvailable(Path image) {
    if (!isGramine()) {
      Refusal.require(Files.isRegularFile(image), "the enclave jar " + image + " is missing");
      return;
    }
    boolean sgx = this == GRAMINE_SGX;
    Refusal.require(
        !sgx || Files.exists(Path.of("/dev/sgx_enclave")),
        "--enclave gramine-sgx needs SGX, and this machine has no /dev/sgx_enclave");
    Refusal.require(
        Stream.of(System.getenv().getOrDefault("PATH", "").split(":", -1))
            .anyMatch(folder -> Files.isExecutable(Path.of(folder, toString()))),
        "--enclave " + this + " needs Gramine, and " + this + " is not on the PATH");
    Refusal.require(
        Files.exists(image.resolve(sgx ? "hapax.sig" : "hapax.manifest")),
        image
            + " holds no "
            + (sgx ? "signed " : "")
            + "enclave image; make one with bin/enclave "
            + (sgx ? "sign" : "build")
            + ", and name it with --enclave-image");
  }

  @Override
  public String toString() {
    return Enums.dashed(this);
  }
}
