package dev.hapax.attestation.dcap;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.attestation.SignedJson;
import java.time.Instant;

/** TCB info or a QE identity that is authentic, current, and of the expected id and version. */
record SignedDocument(JsonObject json, int evaluationNumber, Instant expiresAt) {
  private static final int MAX_BYTES = 256 * 1024;

  /** The caller has checked the chain. The body is parsed only after its signature is verified. */
  static SignedDocument verify(
      SignedJson signed,
      CertificateChain signer,
      Instant now,
      String name,
      String id,
      int version) {
    InputChecks.requireSize(signed.getBody(), MAX_BYTES, name);
    Refusal.require(
        signed.getSignature().size() == P256PublicKey.SIGNATURE_BYTES,
        name + " has no signature of 64 bytes");
    ByteString body = Bytes.detach(signed.getBody());
    Refusal.forbidUnless(
        signer.leaf().key().verifiesPlain(body, signed.getSignature()),
        name + " has a bad signature");

    JsonObject json = JsonObject.parse(body, name);
    Refusal.require(
        json.natural("version") == version,
        name
            + " has version "
            + json.natural("version")
            + ", and this build reads version "
            + version);
    Refusal.forbidUnless(
        json.string("id").equals(id), name + " is for " + json.string("id") + ", not " + id);
    Validity validity = new Validity(json.instant("issueDate"), json.instant("nextUpdate"));
    validity.check(now, name);
    return new SignedDocument(
        json,
        json.natural("tcbEvaluationDataNumber"),
        Validity.earliest(validity.end(), signer.expiresAt()));
  }
}
