package dev.hapax.host;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.SimulatedPlatform;
import dev.hapax.attestation.VerifierSettings;
import dev.hapax.attestation.collateral.CollateralCache;
import dev.hapax.attestation.collateral.CollateralClient;
import dev.hapax.attestation.collateral.CollateralService;
import dev.hapax.blobstore.BlobStore;
import dev.hapax.bridge.DocumentSource;
import dev.hapax.bridge.EnclaveClient;
import dev.hapax.bridge.KeyFetcher;
import dev.hapax.bridge.KeymgrClient;
import dev.hapax.bridge.process.EnclaveCommand;
import dev.hapax.bridge.process.ProcessEnclave;
import dev.hapax.crypto.Key;
import dev.hapax.enclave.EnclaveImage;
import dev.hapax.enclave.privacy.HotChunks;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Enclave;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.Launch;
import dev.hapax.protocol.keys.Role;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A process's enclaves, all of one image and started side by side. */
public final class Enclaves implements AutoCloseable {
  /** An enclave, and the source of its attestation documents. */
  public record Hosted(EnclaveClient client, DocumentSource documents) {
    /** The credential is empty except for ingest. */
    public KeyFetcher keyFetcher(KeymgrClient keymgr, ByteString credential) {
      return new KeyFetcher(client, keymgr, keymgr::requireClusterId, credential, documents);
    }
  }

  /** The image is a jar, or for Gramine a folder. */
  public record Choice(EnclaveMode mode, Path image, URI pccs) {
    public Choice withImage(Path other) {
      return new Choice(mode, other, pccs);
    }
  }

  private final EnclaveMode mode;
  private final URI pccs;
  private final MeterRegistry metrics;
  private final Map<Role, Enclave> started = new EnumMap<>(Role.class);
  private @Nullable CollateralCache collateral;

  /** The sealing key is used only outside SGX. */
  public Enclaves(Choice choice, List<Role> roles, ByteString sealingKey, MeterRegistry metrics)
      throws IOException {
    Path image = choice.image();
    mode = choice.mode();
    pccs = choice.pccs();
    Gauge.builder("hapax.enclave.simulated", () -> choice.mode() == EnclaveMode.GRAMINE_SGX ? 0 : 1)
        .register(metrics);
    this.metrics = metrics;
    Path jar = mode.isGramine() ? image.resolve("enclave.jar") : image;
    ByteString measurement = Bytes.sha256(Bytes.wrap(Files.readAllBytes(jar)));
    for (Role role : roles) {
      Launch.Builder launch = Launch.newBuilder().setRole(role);
      if (mode != EnclaveMode.GRAMINE_SGX) {
        launch.setSimulatedMeasurement(measurement).setSimulatedSealingKey(sealingKey);
      }
      started.put(
          role,
          switch (mode) {
            case SIMULATED ->
                EnclaveImage.start(role, new SimulatedPlatform(measurement, Key.of(sealingKey)));
            case PROCESS -> new ProcessEnclave(EnclaveCommand.plainJvm(jar), launch.build());
            case GRAMINE_DIRECT, GRAMINE_SGX ->
                new ProcessEnclave(EnclaveCommand.gramine(mode.toString(), image), launch.build());
          });
    }
  }

  /** Returns the enclave jar that was built with this server. */
  static Path ownJar() {
    try {
      return Path.of(EnclaveImage.class.getProtectionDomain().getCodeSource().getLocation().toURI())
          .resolveSibling("hapax-enclave-image.jar");
    } catch (URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }

  public static long topKBytes(int entries) {
    return HotChunks.bytesFor(entries);
  }

  /** Waits until the enclave has started. */
  public Hosted get(Role role, BlobStore blobs) {
    Enclave enclave = requireNonNull(started.get(role));
    if (enclave instanceof ProcessEnclave process) {
      process.awaitStart();
    }
    var client = new EnclaveClient(enclave, metrics);
    Refusal.require(
        mode != EnclaveMode.GRAMINE_SGX || !client.description().getSimulated(),
        "the enclave did not start inside SGX");
    return new Hosted(client, new DocumentSource(client, blobs, this::collateral));
  }

  private synchronized CollateralCache collateral() {
    if (collateral == null) {
      var client =
          new CollateralClient(
              CollateralService.at(pccs), VerifierSettings.read(System.getenv(), false).root());
      collateral = new CollateralCache(client, InstantSource.system());
    }
    return collateral;
  }

  @Override
  public void close() {
    for (Enclave enclave : started.values()) {
      if (enclave instanceof ProcessEnclave process) {
        process.close();
      }
    }
  }
}
