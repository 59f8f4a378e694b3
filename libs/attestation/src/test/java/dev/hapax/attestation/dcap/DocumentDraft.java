package dev.hapax.attestation.dcap;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.attestation.SignedJson;
import java.time.Instant;

/** Sound TCB info or a QE identity that a test may spoil before it is signed. */
final class DocumentDraft {
  final CertificateDraft signer;
  final CertificateDraft root;
  Instant issueDate;
  Instant nextUpdate;
  int evaluationNumber = TestCa.EVALUATION_NUMBER;
  private String fields;

  DocumentDraft(TestCa ca, String fields, Instant issueDate, Instant nextUpdate) {
    this.signer = ca.tcbSigningDraft();
    this.root = ca.rootDraft();
    this.fields = fields;
    this.issueDate = issueDate;
    this.nextUpdate = nextUpdate;
  }

  /** Takes single quotes for double ones. */
  void replace(String text, String replacement) {
    if (!fields.contains(text)) {
      throw new IllegalArgumentException("the document has no " + text);
    }
    fields = fields.replace(text, replacement);
  }

  SignedJson sign() {
    String json =
        "{'issueDate':'%s','nextUpdate':'%s','tcbEvaluationDataNumber':%s,%s}"
            .formatted(issueDate, nextUpdate, evaluationNumber, fields);
    ByteString body = ByteString.copyFromUtf8(json.replace('\'', '"'));
    return SignedJson.newBuilder()
        .setBody(body)
        .setSignature(signer.key.signPlain(body))
        .setIssuerChain(CertificateDraft.pem(signer, root))
        .build();
  }
}
