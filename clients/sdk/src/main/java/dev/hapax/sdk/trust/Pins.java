package dev.hapax.sdk.trust;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.session.ClusterCharter;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.client.ClusterPin;
import dev.hapax.protocol.encrypted.SavedProver;
import dev.hapax.protocol.keys.Amendment;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;

/**
 * A profile's pins for one server. A URL only names its cluster. All else is kept by the cluster's
 * id, so it holds under any URL. Each pin is a file, so processes seldom contend.
 */
public final class Pins {
  private static final String CLUSTER = "cluster";

  private final Path profile;
  private final Path server;

  Pins(Path profile, URI url) {
    this.profile = profile;
    ByteString hash =
        Bytes.sha256(ByteString.copyFromUtf8(url.toString().toLowerCase(Locale.ROOT)));
    server = profile.resolve("servers").resolve(Bytes.hex(hash.substring(0, 16)));
  }

  /** Returns the folder that holds the pins of all clusters. */
  public static Path folderIn(Path profile) {
    return profile.resolve("clusters");
  }

  static Path folderOf(Path profile, ByteString clusterId) {
    return folderIn(profile).resolve(Bytes.hex(clusterId));
  }

  /** Returns the pin of the cluster that this URL has led to. */
  Optional<ClusterPin> cluster() {
    return pinIn(server).flatMap(it -> cluster(it.getClusterId()));
  }

  Optional<ClusterPin> cluster(ByteString id) {
    return clusterIn(profile, id);
  }

  /** Pins the cluster, and keeps later amendments that another process has pinned meanwhile. */
  void pinCluster(ClusterPin pin) {
    update(profile, pin.getClusterId(), old -> withLaterAmendments(pin, old.orElse(pin)));
    PrivateFiles.write(
        server.resolve(CLUSTER),
        Format.CLUSTER_PIN,
        ClusterPin.newBuilder().setClusterId(pin.getClusterId()).setSgx(pin.getSgx()).build());
  }

  /** Imports another profile's pin. An existing pin takes only the later amendments. */
  static void importCluster(Path profile, ClusterPin theirs) {
    update(profile, theirs.getClusterId(), old -> withLaterAmendments(old.orElse(theirs), theirs));
  }

  private static void update(
      Path profile, ByteString clusterId, Function<Optional<ClusterPin>, ClusterPin> change) {
    PrivateFiles.locked(
        profile,
        () ->
            PrivateFiles.write(
                folderOf(profile, clusterId).resolve(CLUSTER),
                Format.CLUSTER_PIN,
                change.apply(clusterIn(profile, clusterId))));
  }

  private static ClusterPin withLaterAmendments(ClusterPin pin, ClusterPin other) {
    if (other.getAmendmentsCount() == 0) {
      return pin;
    }
    ClusterCharter charter =
        ClusterCharter.parse(other.getCharter(), pin.getAmendmentsList())
            .updatedBy(other.getAmendmentsList());
    Refusal.require(
        charter.id().equals(pin.getClusterId()), "the pin has another cluster's charter");
    return withAmendments(pin.toBuilder(), charter);
  }

  static ClusterPin withAmendments(ClusterPin.Builder pin, ClusterCharter charter) {
    List<Amendment> amendments = charter.amendments().list();
    return pin.clearAmendments()
        .addAllAmendments(amendments)
        .setCharter(amendments.isEmpty() ? ByteString.EMPTY : charter.encoded())
        .build();
  }

  /** Returns the tenant's pins, which need not exist yet. */
  TenantPins tenant(ByteString clusterId, ByteString tenantId) {
    return new TenantPins(profile, clusterId, tenantId);
  }

  List<TenantPins> tenantsOf(ByteString clusterId) {
    return PrivateFiles.list(folderOf(profile, clusterId)).stream()
        .map(it -> String.valueOf(it.getFileName()))
        .filter(name -> name.matches("[0-9a-f]{32}"))
        .map(name -> tenant(clusterId, ByteString.fromHex(name)))
        .filter(it -> it.pin().isPresent())
        .toList();
  }

  LegacyPins legacy(ByteString clusterId) {
    return legacyIn(profile, clusterId);
  }

  static LegacyPins legacyIn(Path profile, ByteString clusterId) {
    return new LegacyPins(serversOf(profile, clusterId));
  }

  public Optional<SavedProver> prover(String tokenId) {
    return PrivateFiles.read(proverFile(tokenId), Format.SAVED_PROVER, SavedProver.parser());
  }

  public void storeProver(String tokenId, SavedProver prover) {
    PrivateFiles.write(proverFile(tokenId), Format.SAVED_PROVER, prover);
  }

  /** Forgets this URL, and its cluster under every URL. */
  public void forgetAll() {
    pinIn(server)
        .map(ClusterPin::getClusterId)
        .ifPresent(id -> {
          PrivateFiles.delete(folderOf(profile, id));
          serversOf(profile, id).forEach(PrivateFiles::delete);
        });
    PrivateFiles.delete(server);
  }

  /** Version 0.1.0 kept a cluster's pin only under its URLs. */
  private static Optional<ClusterPin> clusterIn(Path profile, ByteString id) {
    return pinIn(folderOf(profile, id))
        .or(() ->
            serversOf(profile, id).stream()
                .flatMap(it -> pinIn(it).stream())
                .max(Comparator.comparingInt(ClusterPin::getMeasurementsCount)));
  }

  private static List<Path> serversOf(Path profile, ByteString clusterId) {
    return PrivateFiles.list(profile.resolve("servers")).stream()
        .filter(Files::isDirectory)
        .filter(it -> pinIn(it).filter(pin -> pin.getClusterId().equals(clusterId)).isPresent())
        .toList();
  }

  private static Optional<ClusterPin> pinIn(Path folder) {
    return PrivateFiles.read(folder.resolve(CLUSTER), Format.CLUSTER_PIN, ClusterPin.parser());
  }

  /** The file's name keeps it out of an export, because the key is sealed to this machine. */
  private Path proverFile(String tokenId) {
    return server.resolve("_prover-" + tokenId);
  }
}
