package dev.hapax.keymgr;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.BlobNames;
import dev.hapax.blobstore.BlobStore;
import dev.hapax.bridge.EnclaveClient;
import dev.hapax.bridge.KeymgrClient;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.Frame;
import dev.hapax.protocol.calls.Greeting;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keymgr.KeyState;
import dev.hapax.protocol.keymgr.KeymgrReply;
import dev.hapax.protocol.keymgr.KeymgrRequest;
import dev.hapax.protocol.keymgr.OwnerReply;
import dev.hapax.protocol.keymgr.OwnerRequest;
import dev.hapax.protocol.keys.Approval;
import dev.hapax.protocol.keys.AttestationDocuments;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;

/** Keymgr's host: keeps wrapped keys in the blob store, and relays sessions to its enclave. */
public final class KeymgrService {
  private final EnclaveClient enclave;
  private final Supplier<AttestationDocuments> documents;
  private final BlobStore blobs;
  private final RootKeyHost root;
  private final WrappedKeys keys;
  private final ChunkKeyRelay chunkKeys;

  /**
   * The ingest credential is bound to the root key when that is made or recovered, and is the
   * operator's part of every chunk key.
   */
  public KeymgrService(
      EnclaveClient enclave,
      Supplier<AttestationDocuments> documents,
      BlobStore blobs,
      Path keyFolder,
      ByteString ingestCredential)
      throws IOException {
    this.enclave = enclave;
    this.documents = documents;
    this.blobs = blobs;
    root = new RootKeyHost(enclave, documents, new RootKeyFile(blobs, keyFolder), ingestCredential);
    keys = new WrappedKeys(blobs, root);
    chunkKeys = new ChunkKeyRelay(enclave, documents, root, keys, ingestCredential);
  }

  /** Turns on computing the masks for a client's next batch of chunk keys ahead of time. */
  public void precomputeMasks() {
    chunkKeys.precomputeMasks();
  }

  public KeyState state() {
    return root.state();
  }

  public String whyLocked() {
    return root.whyLocked();
  }

  /** Gets the root key from a running keymgr, by mutual attestation. */
  public void join(KeymgrClient peer) throws IOException {
    root.join(peer);
  }

  /** Handles one request to this service's RPC server. */
  public byte[] handle(byte[] bytes) {
    KeymgrRequest request = Format.KEYMGR_REQUEST.decode(bytes, KeymgrRequest.parser());
    KeymgrReply.Builder reply = KeymgrReply.newBuilder();
    switch (request.getRequestCase()) {
      case ACCEPT_SESSION -> {
        // This refuses without a root, since the enclave would accept the session as for a share.
        var _ = root.revision();
        root.reload();
        reply.setFrame(enclave.call(Calls.ACCEPT_SESSION, greeting(request.getAcceptSession())));
      }
      case ADMIT_SESSION -> root.callWithRoot(Calls.ADMIT_SESSION, request.getAdmitSession());
      case SERVE_KEYS -> reply.setChunkKeys(chunkKeys.serve(request.getServeKeys()));
      case OWNER -> reply.setOwner(forOwner(request.getOwner()));
      default -> reply = keys.handle(request);
    }
    return Format.KEYMGR_REPLY.encode(reply.build());
  }

  private OwnerReply forOwner(OwnerRequest request) {
    OwnerReply.Builder reply = OwnerReply.newBuilder();
    try {
      switch (request.getRequestCase()) {
        case STATUS -> {}
        case INIT -> reply.setEvidence(root.create(request.getInit()));
        case GREET -> {
          root.requireLocked();
          reply.setFrame(enclave.call(Calls.ACCEPT_SESSION, greeting(request.getGreet())));
        }
        case SUBMIT_SHARE -> reply.setSharesNeeded(root.submitShare(request.getSubmitShare()));
        case APPROVE -> {
          var _ = root.revision();
          approve(request.getApprove());
        }
        case AMEND -> keys.amend(request.getAmend());
        case REQUEST_NOT_SET ->
            throw new Refusal(Reason.NOT_IMPLEMENTED, "unknown owner's request");
      }
    } catch (IOException e) {
      throw new Refusal(Reason.UNAVAILABLE, "keymgr could not write its sealed root key", e);
    }
    root.recovery().ifPresent(reply::setRecovery);
    return reply.setState(root.state()).build();
  }

  /** Enclaves and clients check the approval again. This check reports a wrong key at once. */
  private void approve(Approval approval) {
    root.charter().requireNotWithdrawn(approval.getMeasurement());
    Refusal.forbidUnless(
        root.charter().approves(approval.getMeasurement(), approval),
        "that is not the key of this cluster's owner");
    blobs.put(
        BlobNames.approval(approval.getMeasurement()),
        List.of(Bytes.wrap(Format.APPROVAL.encode(approval))));
  }

  private Greeting greeting(Frame frame) {
    return Greeting.newBuilder().setFrame(frame).setDocuments(documents.get()).build();
  }
}
