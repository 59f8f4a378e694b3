package dev.hapax.sdk.trust;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.EvidenceVerifier;
import dev.hapax.attestation.session.ClusterCharter;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.client.ClusterPin;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.Approval;
import dev.hapax.protocol.keys.Evidence;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Decides whether an enclave may have a client's secrets. A quote shows only that some code runs in
 * SGX, so first contact needs a cluster id or a measurement from elsewhere. After that the pin
 * holds.
 */
public record ServerTrust(
    Pins pins,
    EvidenceVerifier verifier,
    Optional<ByteString> clusterId,
    List<ByteString> measurements,
    Consumer<String> notices) {

  public static void demand(boolean condition, String message) {
    if (!condition) {
      throw new Refusal(Reason.UNTRUSTED, message);
    }
  }

  public boolean allowsSimulated() {
    return verifier.allowSimulated() && !seenSgx();
  }

  public void requireAcceptable(boolean simulated) {
    demand(
        !simulated || !seenSgx(),
        "the enclave is simulated, and this server has shown real SGX before");
    demand(
        !simulated || verifier.allowSimulated(),
        "the enclave is simulated, so its host can read everything; set HAPAX_ALLOW_SIMULATED=true to accept that");
  }

  /** Says now what {@link #check} would say only after a cluster had been made. */
  public void requireReadyForFirstContact(boolean simulated) {
    requireAcceptable(simulated);
    demand(
        simulated || !measurements.isEmpty(),
        "set HAPAX_MEASUREMENTS to the build that is to make the root key");
    demand(
        clusterId.isEmpty() && pins.cluster().isEmpty(),
        "a cluster is pinned for this server; to replace it, run hapax attest --forget");
  }

  /** For a caller that knows by other means that the charter is genuine. */
  public ServerTrust vouchedFor(ClusterCharter charter) {
    return new ServerTrust(
        pins, verifier, clusterId.or(() -> Optional.of(charter.id())), measurements, notices);
  }

  /**
   * Refuses as untrusted unless all of it holds, the caller's further check included. Then it pins.
   */
  public EvidenceVerifier.Attested check(
      ClusterCharter charter,
      Evidence evidence,
      ByteString reportData,
      Approval approval,
      Runnable further) {
    requireAcceptable(evidence.hasSimulated());
    EvidenceVerifier.Attested enclave;
    try {
      enclave = verifier.verify(evidence, reportData);
      charter.requireKnownBuild(enclave, approval);
      further.run();
    } catch (Refusal refusal) {
      throw new Refusal(Reason.UNTRUSTED, refusal.getMessage(), refusal);
    }
    Optional<ClusterPin> pin = pins.cluster();
    String id = Bytes.hex(charter.id());
    demand(
        clusterId.map(charter.id()::equals).orElse(true),
        "the server is the cluster " + id + ", not the one in HAPAX_CLUSTER_ID");
    demand(
        pin.map(it -> it.getClusterId().equals(charter.id())).orElse(true),
        "the server is now the cluster "
            + id
            + ", not the pinned one; if you know that it was replaced, run hapax attest --forget");
    List<ByteString> builds =
        measurements.isEmpty()
            ? pin.map(ClusterPin::getMeasurementsList).orElse(List.of())
            : measurements;
    String build = Bytes.hex(enclave.measurement());
    demand(
        builds.isEmpty() || builds.contains(enclave.measurement()),
        "the enclave runs the build " + build + ", which is not one of HAPAX_MEASUREMENTS");
    demand(
        enclave.simulated() || pin.isPresent() || clusterId.isPresent() || !builds.isEmpty(),
        "this is the first contact with the cluster %s, build %s; check either with a source you trust, and set it as HAPAX_CLUSTER_ID or HAPAX_MEASUREMENTS"
            .formatted(id, build));

    ClusterPin settled =
        ClusterPin.newBuilder()
            .setClusterId(charter.id())
            .setSgx(!enclave.simulated())
            .addAllMeasurements(builds)
            .build();
    if (!pin.equals(Optional.of(settled))) {
      pins.pinCluster(settled);
      notices.accept(
          "Pinned the " + (enclave.simulated() ? "simulated " : "") + "cluster " + id + ".");
    }
    return enclave;
  }

  private boolean seenSgx() {
    return pins.cluster().filter(ClusterPin::getSgx).isPresent();
  }
}
