package dev.hapax.standalone;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.BlobStore;
import dev.hapax.blobstore.DurableFiles;
import dev.hapax.bridge.KeymgrClient;
import dev.hapax.crypto.Key;
import dev.hapax.host.EnclaveMode;
import dev.hapax.host.Enclaves;
import dev.hapax.keymgr.KeymgrService;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.keymgr.KeyState;
import dev.hapax.protocol.keys.Role;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

/**
 * Gives keymgr its root key at start, or says how to. A root key is made only for an empty store.
 */
final class RootKeySetup {
  static final String HOW_TO_RECOVER =
      "To recover it, start with --recover and run `hapax admin recover` with the share files";

  private final ServerOptions options;
  private final DataFolder folder;
  private final BlobStore blobs;
  private final MeterRegistry metrics;
  private final ByteString sealingKey;
  private final ByteString ingestCredential;

  RootKeySetup(ServerOptions options, DataFolder folder, BlobStore blobs, MeterRegistry metrics)
      throws IOException {
    this.options = options;
    this.folder = folder;
    this.blobs = blobs;
    this.metrics = metrics;
    ingestCredential = secret("ingest.credential");
    sealingKey =
        options.enclave().mode() == EnclaveMode.GRAMINE_SGX
            ? ByteString.EMPTY
            : secret("simulated-sealing.key");
  }

  ByteString ingestCredential() {
    return ingestCredential;
  }

  Enclaves startEnclaves(Path image, Role... roles) throws IOException {
    return new Enclaves(options.enclave().withImage(image), List.of(roles), sealingKey, metrics);
  }

  /** Keymgr lacks its root key on return only if the owner or the share holders must supply it. */
  KeymgrService startKeymgr(Enclaves enclaves, Consumer<String> listener) throws IOException {
    Enclaves.Hosted hosted = enclaves.get(Role.KEYMGR, blobs);
    boolean isSimulated = hosted.client().description().getSimulated();
    KeymgrService keymgr = keymgrIn(hosted);
    var client = new KeymgrClient(keymgr::handle);
    options.recovery().moveOutOfData(client, listener);
    // In SGX the owner makes the shares elsewhere, or this machine could recover the root key.
    if (keymgr.state() == KeyState.UNINITIALISED && isSimulated && !options.manualInit()) {
      options.recovery().initialise(client);
    }

    if (keymgr.state() == KeyState.LOCKED && options.previousImage().isPresent()) {
      try (Enclaves previous = startEnclaves(options.previousImage().get(), Role.KEYMGR)) {
        KeymgrService peer = keymgrIn(previous.get(Role.KEYMGR, blobs));
        Refusal.require(
            peer.state() == KeyState.READY, "for the previous enclave too, " + peer.whyLocked());
        keymgr.join(new KeymgrClient(peer::handle));
      }
    }
    Refusal.require(
        keymgr.state() != KeyState.LOCKED || options.recover(),
        keymgr.whyLocked()
            + ". "
            + HOW_TO_RECOVER
            + "; after an upgrade, --previous-enclave will do");
    return keymgr;
  }

  private KeymgrService keymgrIn(Enclaves.Hosted hosted) throws IOException {
    return new KeymgrService(
        hosted.client(), hosted.documents(), blobs, folder.keys(), ingestCredential);
  }

  private ByteString secret(String name) throws IOException {
    Path file = folder.keys().resolve(name);
    if (Files.exists(file) && Files.size(file) == Key.BYTES) {
      return Bytes.wrap(Files.readAllBytes(file));
    }
    Refusal.require(
        blobs.isEmpty() || options.recover(),
        "the blob store holds data but "
            + file
            + " is missing or damaged, and the root key needs it. "
            + "Restore the keys folder from a backup. "
            + HOW_TO_RECOVER);
    Path sealed = folder.keys().resolve("root.sealed");
    if (!blobs.isEmpty() && Files.exists(sealed)) {
      // The sealed key is bound to the lost secret. Recovery binds the root key to the new one.
      DurableFiles.rename(sealed, sealed.resolveSibling("root.sealed.old"));
    }
    ByteString secret = Bytes.random(Key.BYTES);
    DurableFiles.write(file, secret);
    return secret;
  }
}
