package dev.hapax.cli.profile;

import dev.hapax.cli.invocation.Action;
import dev.hapax.cli.invocation.Invocation;
import dev.hapax.cli.output.Failure;
import dev.hapax.cli.output.Output;
import dev.hapax.sdk.Attestation;
import dev.hapax.sdk.ClientSettings;
import dev.hapax.sdk.HapaxClient;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "attest",
    description = "Check the server's enclave, and pin its cluster, the tenant and its zone.")
public final class AttestCommand implements Action {
  @Option(
      names = "--forget",
      description = "First drop this server's pins, those of its sealed buckets too.")
  boolean forget;

  @Option(
      names = "--accept-tenant",
      description = "Pin this token's tenant and zone, although the profile has met another.")
  boolean acceptsTenant;

  @Option(
      names = "--cluster-id",
      paramLabel = "HEX",
      description = "Accept only this cluster (HAPAX_CLUSTER_ID).")
  @Nullable String clusterId;

  @Option(
      names = "--measurement",
      paramLabel = "HEX",
      description = "Accept only these builds (HAPAX_MEASUREMENTS); may be repeated.")
  List<String> measurements = new ArrayList<>();

  @Override
  public void runIn(Invocation invocation) {
    // An empty shell variable must not switch a check off.
    if ((clusterId != null && clusterId.isBlank())
        || measurements.stream().anyMatch(String::isBlank)) {
      throw Failure.usage("a cluster id or a measurement must be 64 hex digits");
    }
    ClientSettings settings = invocation.settings();
    if (clusterId != null) {
      settings = settings.with("HAPAX_CLUSTER_ID", clusterId);
    }
    if (!measurements.isEmpty()) {
      settings = settings.with("HAPAX_MEASUREMENTS", String.join(",", measurements));
    }
    try (var client = new HapaxClient(settings)) {
      if (forget) {
        client.forgetServer();
      }
      print(invocation.output(), acceptsTenant ? client.acceptTenant() : client.attest());
      if (settings.get("HAPAX_SGX_ROOT").isPresent()) {
        invocation
            .output()
            .warn("HAPAX_SGX_ROOT is set, so it is not Intel that vouches for a quote");
      }
    }
  }

  private static void print(Output output, Attestation proof) {
    output.result(
        Output.fields(
            "simulated",
            proof.simulated(),
            "clusterId",
            proof.clusterId(),
            "measurement",
            proof.measurement(),
            "tcbStatus",
            proof.tcbStatus(),
            "advisories",
            proof.advisories(),
            "zone",
            proof.zone(),
            "zoneId",
            proof.zoneId(),
            "policy",
            proof.policy(),
            "zoneSigner",
            proof.zoneSigner()),
        proof.simulated()
            ? "SIMULATED ENCLAVE: no hardware vouches for any of this, and the host can read everything."
            : "SGX enclave: its quote is valid and bound to this session.",
        "cluster id:   " + proof.clusterId(),
        "measurement:  " + proof.measurement(),
        "TCB status:   " + proof.tcbStatus().orElse("none"),
        "advisories:   "
            + (proof.advisories().isEmpty() ? "none" : String.join(", ", proof.advisories())),
        "zone:         " + proof.zone(),
        "zone id:      " + proof.zoneId(),
        "policy:       " + proof.policy(),
        "zone signer:  " + proof.zoneSigner().orElse("none (the zone is not private)"));
  }
}
