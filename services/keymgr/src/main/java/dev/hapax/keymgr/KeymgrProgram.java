package dev.hapax.keymgr;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.DurableFiles;
import dev.hapax.bridge.KeymgrClient;
import dev.hapax.crypto.Key;
import dev.hapax.host.BlobFlags;
import dev.hapax.host.EnclaveFlags;
import dev.hapax.host.EnclaveMode;
import dev.hapax.host.Enclaves;
import dev.hapax.host.Program;
import dev.hapax.host.SecretFile;
import dev.hapax.host.WatchedBlobStore;
import dev.hapax.messaging.rpc.Peers;
import dev.hapax.messaging.rpc.RpcClient;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keymgr.KeyState;
import dev.hapax.protocol.keys.Role;
import io.micrometer.core.instrument.Gauge;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Keymgr as a program. A replica that lacks the root key keeps asking its peers for it. */
@Command(name = "hapax keymgr", description = "Runs a replica of a cluster's key manager.")
public final class KeymgrProgram extends Program {
  private static final Logger LOG = LoggerFactory.getLogger(KeymgrProgram.class);

  @Option(names = "--port", paramLabel = "N", description = "For the other services.")
  private int port = 7104;

  @Option(
      names = "--peers",
      split = ",",
      paramLabel = "HOST:PORT",
      description = "The replicas; this one may be among them.")
  private List<String> replicas = new ArrayList<>();

  @Option(
      names = "--state",
      required = true,
      paramLabel = "DIR",
      description = "For the sealed root key.")
  private Path folder = Path.of("");

  @Option(
      names = "--ingest-credential-file",
      required = true,
      paramLabel = "FILE",
      description =
          "What admits an ingest enclave. It is bound to the root key when that is made or recovered.")
  private Path ingestCredential = Path.of("");

  @Option(
      names = "--precompute-masks",
      description =
          "Compute the masks for a client's next chunk keys ahead. It pays only without AES-NI.")
  private boolean precomputeMasks;

  @Mixin private EnclaveFlags enclave = new EnclaveFlags();
  @Mixin private BlobFlags blobFlags = new BlobFlags();

  /** Probes and metrics must not wait for the service's lock, which a slow blob store can hold. */
  private volatile KeyState state = KeyState.UNINITIALISED;

  private String lastWarning = "";

  private KeymgrProgram() {
    super("keymgr", 9104);
  }

  public static void main(String[] arguments) {
    run(KeymgrProgram::new, arguments);
  }

  @Override
  protected void start() throws IOException {
    ByteString credential = SecretFile.readStrong(ingestCredential, "--ingest-credential-file");
    Peers peers = peers("keymgr", replicas, "--peers");
    Enclaves.Choice choice = enclave.choice();
    Enclaves enclaves =
        components.add(new Enclaves(choice, List.of(Role.KEYMGR), sealingKey(choice), metrics));
    WatchedBlobStore blobs = blobFlags.open(components, metrics, /* holdsKeys= */ true);
    Enclaves.Hosted hosted = enclaves.get(Role.KEYMGR, blobs);
    var keymgr = new KeymgrService(hosted.client(), hosted.documents(), blobs, folder, credential);
    if (precomputeMasks) {
      keymgr.precomputeMasks();
    }
    serve(port, keymgr::handle);
    Gauge.builder("hapax.keymgr.has.root", () -> state == KeyState.READY ? 1 : 0).register(metrics);
    state = retryWhileUnavailable("the blob store", keymgr::state);
    components.repeat(Duration.ofSeconds(1), () -> fetchRootIfLocked(keymgr, peers));
    // A locked replica is not ready, so a rolling update stops before the last one with the key.
    readyWhen(() -> blobs.isUp() && state != KeyState.LOCKED);
  }

  private void fetchRootIfLocked(KeymgrService keymgr, Peers peers) {
    try {
      state = keymgr.state();
      String why = "no peer has it";
      for (Iterator<RpcClient> next = peers.nodes().iterator();
          state == KeyState.LOCKED && next.hasNext(); ) {
        try {
          keymgr.join(clientOf(next.next()));
          state = keymgr.state();
          LOG.info("A peer has sent the root key");
        } catch (Refusal | IOException e) {
          // This replica may have asked itself.
          if (!(e instanceof Refusal refusal && refusal.reason() == Reason.NOT_READY)) {
            why = e.getMessage();
          }
        }
      }
      warn(
          state == KeyState.LOCKED
              ? keymgr.whyLocked() + "; " + why + ". If no replica has it, run hapax admin recover"
              : "");
    } catch (Refusal refusal) {
      warn(refusal.getMessage());
    }
  }

  private static KeymgrClient clientOf(RpcClient peer) {
    return new KeymgrClient(request -> {
      try {
        return peer.call(request);
      } catch (IOException e) {
        throw new Refusal(Reason.UNAVAILABLE, "a peer did not answer: " + e.getMessage(), e);
      }
    });
  }

  private void warn(String warning) {
    if (!warning.isEmpty() && !warning.equals(lastWarning)) {
      LOG.warn("{}", warning);
    }
    lastWarning = warning;
  }

  /** Without SGX, a file beside the sealed root key stands in for the CPU's sealing key. */
  private ByteString sealingKey(Enclaves.Choice choice) throws IOException {
    if (choice.mode() == EnclaveMode.GRAMINE_SGX) {
      return ByteString.EMPTY;
    }
    Path file = folder.resolve("simulated-sealing.key");
    if (!Files.exists(file) || Files.size(file) != Key.BYTES) {
      DurableFiles.createFolder(folder);
      DurableFiles.write(file, Bytes.random(Key.BYTES));
    }
    return Bytes.wrap(Files.readAllBytes(file));
  }
}
