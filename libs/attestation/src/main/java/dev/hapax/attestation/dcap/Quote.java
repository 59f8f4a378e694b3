package dev.hapax.attestation.dcap;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;

/**
 * The parts of an SGX ECDSA quote of version 3 or 4. No signature has been checked.
 *
 * @param signedBytes the header and the report, which the attestation key signs
 * @param qeReport the report of Intel's quoting enclave (QE), which holds the attestation key
 */
record Quote(
    ByteString signedBytes,
    Report report,
    ByteString signature,
    ByteString attestationKey,
    Report qeReport,
    ByteString qeReportSignature,
    ByteString qeAuthenticationData,
    ByteString pckChain) {

  private static final int MAX_BYTES = 16 * 1024;
  private static final int HEADER_BYTES = 48;
  private static final int ECDSA_P256 = 2;
  private static final int TEE_SGX = 0;
  private static final int TEE_TDX = 0x81;
  private static final int CERTIFIED_BY_PCK_CHAIN = 5;
  private static final int CERTIFIED_BY_QE_REPORT = 6;
  private static final ByteString INTEL_QE_VENDOR =
      ByteString.fromHex("939a7233f79c4ca9940a0db3957f0607");

  static Quote parse(ByteString untrusted) {
    InputChecks.requireSize(untrusted, MAX_BYTES, "the quote");
    // The caller's bytes may lie over memory that someone else can change between check and use.
    ByteString bytes = Bytes.detach(untrusted);
    QuoteReader quote = new QuoteReader(bytes);
    int version = checkHeader(new QuoteReader(quote.bytes(HEADER_BYTES)));
    Report report = new Report(quote.bytes(Report.BYTES));
    QuoteReader proof = new QuoteReader(quote.bytes(quote.unsignedInt()));
    // A quote that comes in a buffer of fixed size is followed by zeros.
    Refusal.require(quote.onlyZerosRemain(), "the quote has trailing bytes");

    ByteString signature = proof.bytes(P256PublicKey.SIGNATURE_BYTES);
    ByteString attestationKey = proof.bytes(P256PublicKey.KEY_BYTES);
    if (version == 4) {
      proof = new QuoteReader(certificationData(proof, CERTIFIED_BY_QE_REPORT));
    }
    Report qeReport = new Report(proof.bytes(Report.BYTES));
    ByteString qeReportSignature = proof.bytes(P256PublicKey.SIGNATURE_BYTES);
    ByteString qeAuthenticationData = proof.bytes(proof.unsignedShort());
    return new Quote(
        bytes.substring(0, HEADER_BYTES + Report.BYTES),
        report,
        signature,
        attestationKey,
        qeReport,
        qeReportSignature,
        qeAuthenticationData,
        certificationData(proof, CERTIFIED_BY_PCK_CHAIN));
  }

  /** Returns the version. */
  private static int checkHeader(QuoteReader header) {
    int version = header.unsignedShort();
    int keyType = header.unsignedShort();
    long tee = header.unsignedInt();
    // These SVNs are copies. Only those in the QE report and the PCK certificate count.
    header.bytes(2 * Short.BYTES);
    ByteString vendor = header.bytes(INTEL_QE_VENDOR.size());

    Refusal.forbidUnless(
        tee != TEE_TDX, "the quote is from the wrong kind of enclave: TDX, not SGX");
    Refusal.require(
        version == 3 || version == 4,
        "the quote has version " + version + ", and this build reads versions 3 and 4");
    Refusal.require(tee == TEE_SGX, "the quote has the unknown TEE type " + tee);
    Refusal.require(
        keyType == ECDSA_P256,
        "the quote's attestation key has type " + keyType + ", not ECDSA P-256");
    Refusal.forbidUnless(
        vendor.equals(INTEL_QE_VENDOR), "the quoting enclave's vendor is not Intel");
    return version;
  }

  private static ByteString certificationData(QuoteReader proof, int expectedType) {
    int type = proof.unsignedShort();
    Refusal.require(
        type == expectedType,
        "the quote's certification data has type "
            + type
            + ", not "
            + expectedType
            + ": it must embed its PCK chain");
    return proof.lastField();
  }
}
