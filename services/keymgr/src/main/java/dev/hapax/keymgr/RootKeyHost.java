package dev.hapax.keymgr;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import dev.hapax.attestation.session.ClusterCharter;
import dev.hapax.blobstore.BlobNames;
import dev.hapax.blobstore.BlobStore;
import dev.hapax.bridge.EnclaveClient;
import dev.hapax.bridge.KeyFetcher;
import dev.hapax.bridge.KeymgrClient;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Call;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.CreateRoot;
import dev.hapax.protocol.calls.CreatedRoot;
import dev.hapax.protocol.calls.Frame;
import dev.hapax.protocol.calls.LoadedRoot;
import dev.hapax.protocol.calls.Owners;
import dev.hapax.protocol.calls.RotateRoot;
import dev.hapax.protocol.calls.SealedRoot;
import dev.hapax.protocol.calls.SharesNeeded;
import dev.hapax.protocol.calls.SubmitShare;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keymgr.KeyState;
import dev.hapax.protocol.keys.AttestationDocuments;
import dev.hapax.protocol.keys.Evidence;
import dev.hapax.protocol.keys.Recovery;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Supplier;

/** Gets the root key into keymgr's enclave, and keeps it there across the enclave's restarts. */
final class RootKeyHost {
  private final EnclaveClient enclave;
  private final Supplier<AttestationDocuments> documents;
  private final RootKeyFile file;
  private final ByteString ingestCredential;
  private Optional<Recovery> recovery = Optional.empty();
  private Optional<SealedRoot> sealed = Optional.empty();
  private String whyLocked = "";
  private boolean hasOutdatedFile;

  RootKeyHost(
      EnclaveClient enclave,
      Supplier<AttestationDocuments> documents,
      RootKeyFile file,
      ByteString ingestCredential)
      throws IOException {
    this.enclave = enclave;
    this.documents = documents;
    this.file = file;
    this.ingestCredential = ingestCredential;
    load();
  }

  synchronized KeyState state() {
    if (recovery().isEmpty()) {
      return KeyState.UNINITIALISED;
    }
    return sealed.isPresent() ? KeyState.READY : KeyState.LOCKED;
  }

  synchronized String whyLocked() {
    return whyLocked;
  }

  /**
   * Checks the blob store each time, since another replica or a late write may have replaced it.
   */
  synchronized Optional<Recovery> recovery() {
    if (file.isPast(recovery)) {
      try {
        load();
      } catch (IOException e) {
        throw new Refusal(Reason.UNAVAILABLE, "keymgr could not read its sealed root key", e);
      }
    }
    return recovery;
  }

  /** Returns the root key's revision in the blob store's record. It rises with each rotation. */
  synchronized long revision() {
    return recovery().orElseThrow(this::notReady).getRevision();
  }

  synchronized ClusterCharter charter() {
    return ClusterCharter.of(recovery.orElseThrow(this::notReady));
  }

  /** Loads the root again if the enclave has restarted, which needs no attestation. */
  <A extends MessageLite, R extends MessageLite> R callWithRoot(Call<A, R> call, A argument) {
    var _ = sealedRoot();
    try {
      return enclave.call(call, argument);
    } catch (Refusal refusal) {
      // Only a wrapped key that was tampered with names a root key that was never made.
      if (refusal.reason() == Reason.NEWER_KEY) {
        throw Refusal.damaged(refusal.getMessage());
      }
      refusal.rethrowUnless(Reason.KEYS_NEEDED);
    }
    reload();
    return enclave.call(call, argument);
  }

  void reload() {
    enclave.call(Calls.LOAD_ROOT, sealedRoot());
  }

  /** Adds a root key or drops all but the last, makes new shares, and returns the new revision. */
  synchronized long rotate(long from, RotateRoot request) throws IOException {
    if (recovery.orElseThrow(this::notReady).getRevision() != from) {
      throw BlobStore.changedMeanwhile(BlobNames.CLUSTER);
    }
    reload();
    adopt(enclave.call(Calls.ROTATE_ROOT, request));
    reload();
    return recovery.orElseThrow().getRevision();
  }

  synchronized Evidence create(Owners owners) throws IOException {
    if (file.recovery().isPresent()) {
      throw new Refusal(Reason.ALREADY_EXISTS, "this cluster has its root key already");
    }
    CreatedRoot root =
        enclave.call(
            Calls.CREATE_ROOT,
            CreateRoot.newBuilder()
                .setOwners(owners)
                .setIngestCredentialHash(Bytes.sha256(ingestCredential))
                .setDocuments(documents.get())
                .build());
    adopt(root);
    return root.getEvidence();
  }

  /** Returns how many more shares are needed. */
  synchronized int submitShare(Frame frame) throws IOException {
    requireLocked();
    SubmitShare share =
        SubmitShare.newBuilder()
            .setFrame(frame)
            .setRecovery(recovery.orElseThrow())
            .setIngestCredentialHash(Bytes.sha256(ingestCredential))
            .build();
    SharesNeeded needed = enclave.call(Calls.SUBMIT_SHARE, share);
    if (needed.hasRoot()) {
      store(needed.getRoot());
    }
    return needed.getCount();
  }

  /** Holds no lock while it waits for the peer, which may be this replica or may be asking it. */
  void join(KeymgrClient peer) throws IOException {
    requireLocked();
    ByteString clusterId = charter().id();
    storeIfCurrent(
        new KeyFetcher(enclave, peer, () -> clusterId, ingestCredential, documents).fetchRoot());
  }

  private synchronized void storeIfCurrent(SealedRoot received) throws IOException {
    if (enclave.call(Calls.LOAD_ROOT, received).getRevision() != revision()) {
      throw Refusal.unavailable("the root key was rotated while it was on its way");
    }
    store(received);
  }

  synchronized void requireLocked() {
    if (state() != KeyState.LOCKED) {
      throw recovery.isEmpty()
          ? notReady()
          : new Refusal(Reason.ALREADY_EXISTS, "keymgr has its root key already");
    }
  }

  private void adopt(CreatedRoot root) throws IOException {
    file.write(root, recovery);
    recovery = Optional.of(root.getRecovery());
    sealed = Optional.of(root.getSealed());
  }

  private void load() throws IOException {
    recovery = file.recovery();
    sealed = Optional.empty();
    if (recovery.isPresent()) {
      charter().requireSameKind(enclave.description().getSimulated());
      unseal();
    }
  }

  private void unseal() throws IOException {
    try {
      SealedRoot stored = file.read(recovery.orElseThrow());
      LoadedRoot loaded = enclave.call(Calls.LOAD_ROOT, stored);
      if (!loaded.getCharter().equals(charter().encoded())) {
        throw new IOException(
            "the root key in " + file + " is not the one this blob store was made with");
      }
      if (loaded.getRevision() > recovery.orElseThrow().getRevision()) {
        throw new IOException(
            "the root key in "
                + file
                + " was rotated after this copy of the blob store was made; move its folder away, and recover from the shares");
      }
      hasOutdatedFile = loaded.getRevision() < recovery.orElseThrow().getRevision();
      Refusal.require(!hasOutdatedFile, "it is from before the root key was last rotated");
      sealed = Optional.of(stored);
    } catch (Refusal refusal) {
      String why =
          refusal.reason() == Reason.DAMAGED
              ? "it is damaged, or was sealed by another enclave build, CPU or microcode"
              : refusal.getMessage();
      whyLocked = "the root key in " + file + " cannot be used: " + why;
    }
  }

  private void store(SealedRoot fresh) throws IOException {
    file.replace(fresh);
    if (hasOutdatedFile) {
      file.dropOthers();
    }
    sealed = Optional.of(fresh);
  }

  private synchronized SealedRoot sealedRoot() {
    return sealed.orElseThrow(this::notReady);
  }

  private Refusal notReady() {
    return new Refusal(
        Reason.NOT_READY,
        state() == KeyState.LOCKED
            ? "keymgr waits for its root key: run hapax admin recover"
            : "the cluster has no root key yet: run hapax admin init");
  }
}
