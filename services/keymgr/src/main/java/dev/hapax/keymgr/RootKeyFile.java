package dev.hapax.keymgr;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.BlobNames;
import dev.hapax.blobstore.BlobStore;
import dev.hapax.blobstore.DurableFiles;
import dev.hapax.bridge.EnclaveClient;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.CreateRoot;
import dev.hapax.protocol.calls.SealedRoot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Keeps the sealed root key on disk, and makes one only for a store that holds nothing. */
final class RootKeyFile {
  private final EnclaveClient enclave;
  private final BlobStore blobs;
  private final Path file;

  /**
   * Holds a new key until the blob store names its cluster, so a crash between them is mendable.
   */
  private final Path pending;

  RootKeyFile(EnclaveClient enclave, BlobStore blobs, Path folder) {
    this.enclave = enclave;
    this.blobs = blobs;
    file = folder.resolve("root.sealed");
    pending = folder.resolve("root.sealed.new");
  }

  /** Loads the root into the enclave and returns the cluster's charter. */
  ByteString load(ByteString ingestCredentialHash) throws IOException {
    boolean first = !Files.exists(file);
    if (first && !Files.exists(pending)) {
      create(ingestCredentialHash);
    }
    ByteString charter = unseal(first ? pending : file);
    if (first && blobs.isEmpty()) {
      blobs.put(BlobNames.CHARTER, List.of(charter));
    }
    if (!blobs.exists(BlobNames.CHARTER)) {
      throw Refusal.invalid(
          "there is a root key in %s but the blob store has no %s: is the right blob store in place?"
              .formatted(file, BlobNames.CHARTER));
    }
    if (!blobs.read(BlobNames.CHARTER).equals(charter)) {
      throw Refusal.invalid(
          "the root key in " + file + " is not the one this blob store was made with");
    }
    if (first) {
      DurableFiles.rename(pending, file);
    }
    return charter;
  }

  private void create(ByteString ingestCredentialHash) throws IOException {
    if (!blobs.isEmpty()) {
      throw Refusal.invalid(
          "the blob store holds data but "
              + file
              + " is missing: restore the keys folder from a backup");
    }
    CreateRoot request =
        CreateRoot.newBuilder().setIngestCredentialHash(ingestCredentialHash).build();
    DurableFiles.write(pending, enclave.call(Calls.CREATE_ROOT, request).getBox());
  }

  private ByteString unseal(Path sealed) throws IOException {
    SealedRoot box = SealedRoot.newBuilder().setBox(Bytes.wrap(Files.readAllBytes(sealed))).build();
    try {
      return enclave.call(Calls.LOAD_ROOT, box).getCharter();
    } catch (Refusal refusal) {
      throw new Refusal(
          refusal.reason(),
          "%s does not open with this machine's sealing key (%s): restore the keys folder from a backup"
              .formatted(sealed, refusal.getMessage()),
          refusal);
    }
  }
}
