package dev.hapax.sdk.trust;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.EvidenceVerifier;
import dev.hapax.attestation.session.ClusterCharter;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.client.ClusterPin;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.Amendment;
import dev.hapax.protocol.keys.Approval;
import dev.hapax.protocol.keys.Evidence;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Decides whether an enclave may have a client's secrets. A quote names only code, and the operator
 * can run the right code in a cluster whose shares it holds. So first contact needs the cluster id
 * from elsewhere, and after that the pin holds.
 */
public record ServerTrust(
    Pins pins,
    EvidenceVerifier verifier,
    Optional<ByteString> clusterId,
    List<ByteString> measurements,
    Consumer<String> notices) {

  public static void requireTrusted(boolean condition, String message) {
    if (!condition) {
      throw new Refusal(Reason.UNTRUSTED, message);
    }
  }

  public boolean allowsSimulated() {
    return verifier.allowSimulated() && !seenSgx() && measurements.isEmpty();
  }

  public void requireAcceptable(boolean simulated) {
    requireTrusted(
        !simulated || !seenSgx(),
        "the enclave is simulated, and this server has shown real SGX before");
    requireTrusted(
        !simulated || verifier.allowSimulated(),
        "the enclave is simulated, so its host can read everything; set HAPAX_ALLOW_SIMULATED=true to accept that");
    requireTrusted(
        !simulated || measurements.isEmpty(),
        "the enclave is simulated, so it cannot prove a build, and HAPAX_MEASUREMENTS is set");
  }

  /** Refuses early what {@link #check} would refuse only after a cluster had been made. */
  public void requireReadyForFirstContact(boolean simulated) {
    requireAcceptable(simulated);
    requireTrusted(
        simulated || !measurements.isEmpty(),
        "set HAPAX_MEASUREMENTS to the build that is to make the root key");
    requireTrusted(
        clusterId.isEmpty() && pins.cluster().isEmpty(),
        "a cluster is pinned for this server; to replace it, run hapax attest --forget");
  }

  /** Returns the charter with these amendments, or with later ones that the profile has seen. */
  public ClusterCharter latest(ByteString charter, List<Amendment> shown) {
    List<Amendment> pinned =
        pins.cluster(Bytes.sha256(charter)).map(ClusterPin::getAmendmentsList).orElse(List.of());
    try {
      return ClusterCharter.parse(charter, pinned).updatedBy(shown);
    } catch (Refusal refusal) {
      throw new Refusal(Reason.UNTRUSTED, refusal.getMessage(), refusal);
    }
  }

  /** Protects the owner from amending a fake cluster that a host has made with the owner's key. */
  public void requireKnown(ClusterCharter charter) {
    boolean simulated = charter.fields().getSimulated();
    requireAcceptable(simulated);
    requireTrusted(
        simulated || clusterId.isPresent() || pins.cluster(charter.id()).isPresent(),
        "this profile has not pinned the cluster; set HAPAX_CLUSTER_ID to the id that hapax admin init printed");
  }

  /** Pins amendments that the owner has just signed. */
  public void pinAmendments(ClusterCharter charter) {
    ClusterPin.Builder pin =
        pins.cluster(charter.id())
            .map(ClusterPin::toBuilder)
            .orElseGet(() ->
                ClusterPin.newBuilder()
                    .setClusterId(charter.id())
                    .setSgx(!charter.fields().getSimulated()));
    pins.pinCluster(Pins.withAmendments(pin, charter));
  }

  /** Trusts a cluster that the caller has just made, with its own fresh keys in the charter. */
  public ServerTrust vouchedFor(ClusterCharter charter) {
    return new ServerTrust(
        pins, verifier, clusterId.or(() -> Optional.of(charter.id())), measurements, notices);
  }

  /** Refuses as untrusted unless all checks pass, the caller's included. It pins nothing. */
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
    requireExpected(charter);
    requireTrusted(
        builds(charter).isEmpty() || builds(charter).contains(enclave.measurement()),
        "the enclave runs the build "
            + Bytes.hex(enclave.measurement())
            + (measurements.isEmpty()
                ? ", and this profile has pinned other HAPAX_MEASUREMENTS; set them anew if you trust it"
                : ", which is not one of HAPAX_MEASUREMENTS"));
    return enclave;
  }

  /** Refuses any cluster but the one that is configured or pinned, if there is one. */
  public void requireExpected(ClusterCharter charter) {
    String id = Bytes.hex(charter.id());
    requireTrusted(
        clusterId.map(charter.id()::equals).orElse(true),
        "the server is the cluster " + id + ", not the one in HAPAX_CLUSTER_ID");
    requireTrusted(
        pins.cluster().map(it -> it.getClusterId().equals(charter.id())).orElse(true),
        "the server is now the cluster "
            + id
            + ", not the pinned one; if you know that it was replaced, run hapax attest --forget");
  }

  /** Pins a cluster whose enclave has passed {@link #check}. */
  public void pin(ClusterCharter charter, EvidenceVerifier.Attested enclave) {
    Optional<ClusterPin> pin = pins.cluster(charter.id());
    String id = Bytes.hex(charter.id());
    requireTrusted(
        enclave.simulated() || pin.isPresent() || clusterId.isPresent(),
        "this is the first contact with the cluster %s, build %s; check the id with the cluster's owner, and set it as HAPAX_CLUSTER_ID"
            .formatted(id, Bytes.hex(enclave.measurement())));
    ClusterPin settled =
        Pins.withAmendments(
            ClusterPin.newBuilder()
                .setClusterId(charter.id())
                .setSgx(!enclave.simulated())
                .addAllMeasurements(builds(charter)),
            charter);
    if (!pins.cluster().equals(Optional.of(settled))) {
      pins.pinCluster(settled);
    }
    if (pin.isEmpty()) {
      notices.accept(
          "Pinned the " + (enclave.simulated() ? "simulated " : "") + "cluster " + id + ".");
    }
  }

  private List<ByteString> builds(ClusterCharter charter) {
    return measurements.isEmpty()
        ? pins.cluster(charter.id()).map(ClusterPin::getMeasurementsList).orElse(List.of())
        : measurements;
  }

  private boolean seenSgx() {
    return pins.cluster().filter(ClusterPin::getSgx).isPresent();
  }
}
