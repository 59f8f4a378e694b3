package dev.hapax.attestation.dcap;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.attestation.Collateral;
import java.time.Instant;
import java.util.List;

/** Collateral of which every part is authentic and current, whatever quote it is used for. */
public final class VerifiedCollateral {
  private final RevocationList rootCrl;
  private final SgxCertificate pckCa;
  private final RevocationList pckCrl;
  private final TcbInfo tcbInfo;
  private final QeIdentity qeIdentity;
  private final int evaluationNumber;
  private final Instant expiresAt;

  private VerifiedCollateral(Collateral collateral, TrustRoot root, Instant now) {
    CertificateChain crlSigner =
        issuerChain(collateral.getPckCrlIssuerChain(), "the PCK CRL", CertificateKind.PCK_CA);
    CertificateChain tcbSigner =
        issuerChain(
            collateral.getTcbInfo().getIssuerChain(), "the TCB info", CertificateKind.TCB_SIGNING);
    CertificateChain qeSigner =
        issuerChain(
            collateral.getQeIdentity().getIssuerChain(),
            "the QE identity",
            CertificateKind.TCB_SIGNING);
    List<CertificateChain> signers = List.of(crlSigner, tcbSigner, qeSigner);
    for (CertificateChain signer : signers) {
      signer.check(root, now);
    }
    rootCrl = RevocationList.verify(collateral.getRootCrl(), crlSigner.root(), now, "the root CRL");
    for (CertificateChain signer : signers) {
      rootCrl.check(signer.belowRoot());
    }
    pckCa = crlSigner.leaf();
    pckCrl = RevocationList.verify(collateral.getPckCrl(), pckCa, now, "the PCK CRL");

    SignedDocument tcb =
        SignedDocument.verify(collateral.getTcbInfo(), tcbSigner, now, "the TCB info", "SGX", 3);
    SignedDocument qe =
        SignedDocument.verify(
            collateral.getQeIdentity(), qeSigner, now, "the QE identity", "QE", 2);
    tcbInfo = TcbInfo.of(tcb.json());
    qeIdentity = QeIdentity.of(qe.json());
    evaluationNumber = Math.min(tcb.evaluationNumber(), qe.evaluationNumber());
    expiresAt =
        Validity.earliest(
            crlSigner.expiresAt(),
            rootCrl.validity().end(),
            pckCrl.validity().end(),
            tcb.expiresAt(),
            qe.expiresAt());
  }

  public static VerifiedCollateral verify(Collateral collateral, TrustRoot root, Instant now) {
    return new VerifiedCollateral(collateral, root, now);
  }

  private static CertificateChain issuerChain(ByteString pem, String owner, CertificateKind kind) {
    return CertificateChain.parse(pem, owner + "'s chain", kind, CertificateKind.ROOT);
  }

  public PlatformModel platform() {
    return new PlatformModel(tcbInfo.fmspc(), PckChain.kindOf(pckCa));
  }

  /** Returns the lower {@code tcbEvaluationDataNumber} of the TCB info and the QE identity. */
  int evaluationNumber() {
    return evaluationNumber;
  }

  /** Returns when the first part of the collateral expires. */
  public Instant expiresAt() {
    return expiresAt;
  }

  /** The chain must lead to the same root as this collateral. */
  void checkNotRevoked(CertificateChain pckChain) {
    SgxCertificate ca = pckChain.belowRoot();
    // Only name and key must match, since a platform may hold an older issue of the certificate.
    Refusal.forbidUnless(
        ca.subject().equals(pckCa.subject()) && ca.key().isSameKey(pckCa.key()),
        "the PCK CRL is from another CA than the quote's PCK certificate");
    rootCrl.check(ca);
    pckCrl.check(pckChain.leaf());
  }

  Assessment assess(SgxExtension platform, Report qeReport) {
    return tcbInfo.assess(platform).withQuotingEnclave(qeIdentity.assess(qeReport));
  }
}
