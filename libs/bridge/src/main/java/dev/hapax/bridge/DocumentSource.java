package dev.hapax.bridge;

import dev.hapax.attestation.collateral.CollateralCache;
import dev.hapax.blobstore.BlobNames;
import dev.hapax.blobstore.BlobStore;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.calls.Description;
import dev.hapax.protocol.keys.Approval;
import dev.hapax.protocol.keys.AttestationDocuments;
import dev.hapax.protocol.keys.Recovery;
import dev.hapax.protocol.keys.Role;
import java.util.function.Supplier;

/** Fetches the public documents that go with an enclave's evidence. An enclave does no I/O. */
public final class DocumentSource implements Supplier<AttestationDocuments> {
  private final Description enclave;
  private final BlobStore blobs;
  private final Supplier<CollateralCache> collateral;

  /** The collateral cache is used only if the enclave runs in SGX. */
  public DocumentSource(
      EnclaveClient enclave, BlobStore blobs, Supplier<CollateralCache> collateral) {
    this.enclave = enclave.description();
    this.blobs = blobs;
    this.collateral = collateral;
  }

  @Override
  public AttestationDocuments get() {
    AttestationDocuments.Builder documents = AttestationDocuments.newBuilder();
    if (enclave.getEvidence().hasDcap()) {
      documents.setCollateral(
          collateral.get().forQuote(enclave.getEvidence().getDcap().getQuote()));
    }
    String approval = BlobNames.approval(enclave.getMeasurement());
    if (blobs.exists(approval)) {
      documents.setApproval(Format.APPROVAL.decode(blobs.read(approval), Approval.parser()));
    }
    if (enclave.getRole() == Role.INGEST && blobs.exists(BlobNames.CLUSTER)) {
      Recovery cluster = Format.RECOVERY.decode(blobs.read(BlobNames.CLUSTER), Recovery.parser());
      documents.addAllAmendments(cluster.getAmendmentsList());
    }
    return documents.build();
  }
}
