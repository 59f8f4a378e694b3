package dev.hapax.attestation.dcap;

import static dev.hapax.attestation.dcap.RefusalAssertions.assertRefused;
import static dev.hapax.protocol.failure.Reason.FORBIDDEN;
import static dev.hapax.protocol.failure.Reason.INVALID;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.attestation.Collateral;
import dev.hapax.protocol.attestation.SignedJson;
import dev.hapax.protocol.failure.Reason;
import java.math.BigInteger;
import java.time.Instant;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * Each case spoils one thing, leaves every other signature good, and names the refusal it expects.
 */
class SingleFaultTest {
  private static final Instant NOW = Instant.parse("2026-03-01T00:00:00Z");
  private static final Instant PAST = NOW.minusSeconds(3600);
  private static final Instant FUTURE = NOW.plusSeconds(3600);
  private static final TestCa CA = new TestCa("faults", NOW);
  private static final TestCa OTHER_CA = new TestCa("other", NOW);
  private static final TestKey STRANGER = new TestKey("stranger");

  @TestFactory
  Stream<DynamicTest> quoteLayout() {
    return Stream.of(
        invalid("the quote is missing", s -> s.signedQuote = q -> ByteString.EMPTY),
        invalid("the quote is larger than", s -> s.signedQuote = q -> q.concat(zeros(16 * 1024))),
        invalid("truncated", s -> s.signedQuote = q -> q.substring(0, q.size() - 1)),
        invalid(
            "truncated",
            s -> s.signedQuote = q -> q.substring(0, 432).concat(ByteString.fromHex("ffffffff"))),
        invalid("trailing bytes", s -> s.signedQuote = q -> q.concat(ByteString.fromHex("0001"))),
        invalid(
            "lengths disagree",
            s ->
                s.signedQuote =
                    q -> q.substring(0, 1048).concat(zeros(4)).concat(q.substring(1052))),
        invalid("version 2", s -> s.quote.version = 2),
        invalid("version 5", s -> s.quote.version = 5),
        invalid("not ECDSA P-256", s -> s.quote.keyType = 3),
        invalid("unknown TEE type", s -> s.quote.teeType = 1),
        invalid("must embed its PCK chain", s -> s.quote.certificationType = 3),
        forbidden("wrong kind of enclave", s -> s.quote.teeType = 0x81),
        forbidden("vendor is not Intel", s -> s.quote.vendor = zeros(16)),
        forbidden("debug enclave", s -> s.quote.debug(true)));
  }

  @TestFactory
  Stream<DynamicTest> quoteSignatures() {
    return Stream.of(
        forbidden("the quote has a bad signature", s -> s.quote.quoteSigner = STRANGER),
        forbidden(
            "the quote has a bad signature",
            s ->
                s.signedQuote =
                    q -> q.substring(0, 436).concat(zeros(64)).concat(q.substring(500))),
        forbidden("the QE report has a bad signature", s -> s.quote.qeReportSigner = STRANGER),
        forbidden("does not vouch", s -> s.quote.binding = Bytes::sha256),
        forbidden("does not vouch", s -> s.quote.binding = hash -> hash.concat(hash)),
        invalid("the attestation key is malformed", s -> s.quote.attestationKey = zeros(64)));
  }

  @TestFactory
  Stream<DynamicTest> chainShapesAndRoots() {
    return Stream.of(
        invalid(
            "2 certificates, not 3",
            s -> s.quote.chain = pem -> CertificateDraft.pem(s.quote.pck, s.quote.root)),
        invalid(
            "4 certificates, not 3",
            s -> s.quote.chain = pem -> pem.concat(CertificateDraft.pem(s.quote.root))),
        invalid(
            "the quote's chain is malformed", s -> s.quote.chain = pem -> pem.substring(0, 200)),
        invalid("has no extensions", s -> s.quote.pckCa.extensions.clear()),
        invalid("SGX extension is missing", s -> s.quote.sgxFields = all -> Arrays.copyOf(all, 0)),
        invalid("SGX extension lacks", s -> s.quote.sgxFields = all -> Arrays.copyOf(all, 3)),
        forbidden(
            "the quote's chain does not end in the trusted root", s -> s.root = TrustRoot.INTEL),
        forbidden(
            "the PCK CRL's chain does not end in the trusted root",
            s ->
                s.signedCollateral =
                    c -> c.setPckCrlIssuerChain(OTHER_CA.collateral().getPckCrlIssuerChain())),
        forbidden(
            "the TCB info's chain does not end in the trusted root",
            s -> s.signedCollateral = c -> c.setTcbInfo(OTHER_CA.collateral().getTcbInfo())),
        forbidden(
            "the QE identity's chain does not end in the trusted root",
            s -> s.signedCollateral = c -> c.setQeIdentity(OTHER_CA.collateral().getQeIdentity())),
        forbidden(
            "the root certificate in the quote's chain expired",
            s -> s.changeRoot(root -> root.notAfter = PAST)),
        forbidden("too short a path", s -> s.changeRoot(root -> root.asAuthority(0))),
        forbidden(
            "is not a CA",
            s -> s.quote.pckCa.critical(Extension.basicConstraints, new BasicConstraints(false))),
        forbidden(
            "must not be a CA",
            s -> s.quote.pck.critical(Extension.basicConstraints, new BasicConstraints(true))),
        forbidden(
            "key usage",
            s ->
                s.collateral.pckCa.critical(
                    Extension.keyUsage, new KeyUsage(KeyUsage.keyCertSign))));
  }

  @TestFactory
  Stream<DynamicTest> eachCertificate() {
    return Stream.of(
            certificate("the PCK certificate in the quote's chain", s -> s.quote.pck),
            certificate("the PCK CA certificate in the quote's chain", s -> s.quote.pckCa),
            certificate("the PCK CA certificate in the PCK CRL's chain", s -> s.collateral.pckCa),
            certificate(
                "the TCB signing certificate in the TCB info's chain",
                s -> s.collateral.tcbInfo.signer),
            certificate(
                "the TCB signing certificate in the QE identity's chain",
                s -> s.collateral.qeIdentity.signer))
        .flatMap(cases -> cases);
  }

  private static Stream<DynamicTest> certificate(
      String name, Function<Scenario, CertificateDraft> draft) {
    return Stream.of(
        forbidden(name + " has a bad signature", s -> draft.apply(s).signer = STRANGER),
        forbidden(name + " was not issued by", s -> draft.apply(s).issuerName = "Stranger"),
        forbidden(name + " expired", s -> draft.apply(s).notAfter = PAST),
        forbidden(name + " is not valid before", s -> draft.apply(s).notBefore = FUTURE),
        forbidden(
            name + " is the wrong kind", s -> draft.apply(s).commonName = "Intel SGX Root CA"),
        forbidden(
            name + " lacks the key usage",
            s -> draft.apply(s).critical(Extension.keyUsage, new KeyUsage(KeyUsage.keyAgreement))),
        forbidden(
            name + " has an unknown critical",
            s -> draft.apply(s).critical(Extension.inhibitAnyPolicy, new ASN1Integer(0))),
        forbidden(
            name + " is revoked",
            s -> {
              CertificateDraft revoked = draft.apply(s);
              revoked.serialNumber = BigInteger.ONE.shiftLeft(159);
              CrlDraft crl =
                  revoked.equals(s.quote.pck) ? s.collateral.pckCrl : s.collateral.rootCrl;
              crl.revoked.add(revoked.serialNumber);
            }),
        invalid(
            name + " does not hold a P-256 key",
            s -> draft.apply(s).curve = X9ObjectIdentifiers.prime192v1),
        invalid(
            name + " is not signed with",
            s ->
                draft.apply(s).algorithm =
                    new AlgorithmIdentifier(X9ObjectIdentifiers.ecdsa_with_SHA1)));
  }

  @TestFactory
  Stream<DynamicTest> eachCrl() {
    return Stream.concat(
        crl("the root CRL", s -> s.collateral.rootCrl),
        crl("the PCK CRL", s -> s.collateral.pckCrl));
  }

  private static Stream<DynamicTest> crl(String name, Function<Scenario, CrlDraft> draft) {
    return Stream.of(
        forbidden(name + " has a bad signature", s -> draft.apply(s).signer = STRANGER),
        forbidden(name + " was not issued by", s -> draft.apply(s).issuerName = "Stranger"),
        forbidden(name + " expired", s -> draft.apply(s).nextUpdate = PAST),
        forbidden(name + " is not valid before", s -> draft.apply(s).thisUpdate = FUTURE),
        forbidden(
            name + " has an unknown critical",
            s ->
                draft.apply(s).extension =
                    CertificateDraft.extension(
                        Extension.deltaCRLIndicator, true, new ASN1Integer(1))),
        invalid(name + " has no next update", s -> draft.apply(s).nextUpdate = null));
  }

  @TestFactory
  Stream<DynamicTest> crlEncodingsAndScope() {
    TestCa platformCa = CA.on(new PlatformModel(CA.platform().fmspc(), PckCa.PLATFORM));
    ByteString endlessNesting = ByteString.fromHex("3080".repeat(100_000));
    return Stream.of(
        invalid(
            "the root CRL is missing", s -> s.signedCollateral = Collateral.Builder::clearRootCrl),
        invalid(
            "the PCK CRL is larger than",
            s -> s.signedCollateral = c -> c.setPckCrl(zeros(300_000))),
        invalid(
            "the PCK CRL is malformed", s -> s.signedCollateral = c -> c.setPckCrl(endlessNesting)),
        invalid(
            "the PCK CRL is malformed",
            s -> s.signedCollateral = c -> c.setPckCrl(ByteString.fromHex("04847fffffff"))),
        invalid(
            "the PCK CRL is not in DER",
            s -> s.signedCollateral = c -> c.setPckCrl(withIndefiniteLength(c.getPckCrl()))),
        forbidden(
            "the PCK certificate in the quote's chain is revoked",
            s -> s.signedCollateral = c -> CA.collateralRevokingPlatform().toBuilder()),
        forbidden(
            "from another CA", s -> s.signedCollateral = c -> platformCa.collateral().toBuilder()),
        forbidden(
            "from another CA",
            s -> s.collateral.pckCrl.signer = s.collateral.pckCa.key = STRANGER));
  }

  @TestFactory
  Stream<DynamicTest> eachDocument() {
    return Stream.concat(
        document("the TCB info", s -> s.collateral.tcbInfo),
        document("the QE identity", s -> s.collateral.qeIdentity));
  }

  private static Stream<DynamicTest> document(
      String name, Function<Scenario, DocumentDraft> draft) {
    return Stream.of(
        forbidden(name + " expired", s -> draft.apply(s).nextUpdate = PAST),
        forbidden(name + " is not valid before", s -> draft.apply(s).issueDate = FUTURE),
        forbidden(name + " is for TD_", s -> draft.apply(s).replace("'id':'", "'id':'TD_")),
        invalid(name + " has version 1", s -> draft.apply(s).replace("'version':", "'version':1")),
        invalid(
            name + " has no valid tcbLevels", s -> draft.apply(s).replace("tcbLevels", "levels")),
        invalid(
            name + " has no valid tcbEvaluationDataNumber",
            s -> draft.apply(s).evaluationNumber = -1),
        invalid(name + " is malformed", s -> draft.apply(s).replace("'id':", "'id':0,'id':")),
        invalid(
            name + " is malformed",
            s ->
                draft
                    .apply(s)
                    .replace("'id':", "'deep':" + "[".repeat(50) + "]".repeat(50) + ",'id':")),
        invalid(name + " has trailing bytes", s -> draft.apply(s).replace("'id':", "'a':0}{'id':")),
        invalid("unknown TCB status Fine", s -> draft.apply(s).replace("UpToDate", "Fine")));
  }

  @TestFactory
  Stream<DynamicTest> tcbInfo() {
    return Stream.of(
        forbidden(
            "the TCB info has a bad signature",
            s -> s.signedCollateral = c -> c.setTcbInfo(withSpace(c.getTcbInfo()))),
        invalid(
            "the TCB info has no signature",
            s ->
                s.signedCollateral =
                    c -> c.setTcbInfo(c.getTcbInfo().toBuilder().clearSignature())),
        forbidden(
            "is for FMSPC 00906ed50001", s -> s.collateral.tcbInfo.replace("D50000", "D50001")),
        invalid(
            "the TCB info is not a JSON object",
            s -> s.signedCollateral = c -> c.setTcbInfo(signedAnew(c.getTcbInfo(), "[]"))),
        invalid("no valid fmspc", s -> s.collateral.tcbInfo.replace("D50000", "D5000G")),
        forbidden("another PCE id", s -> s.collateral.tcbInfo.replace("'0000'", "'0001'")),
        invalid("unknown tcbType", s -> s.collateral.tcbInfo.replace("'tcbType':0", "'tcbType':1")),
        invalid("16 components", s -> s.collateral.tcbInfo.replace("[{'svn':200},", "[")),
        forbidden("the platform is below every level", s -> s.quote.componentSvns[15] = 0));
  }

  @TestFactory
  Stream<DynamicTest> qeIdentity() {
    return Stream.of(
        forbidden(
            "the QE identity has a bad signature",
            s -> s.signedCollateral = c -> c.setQeIdentity(withSpace(c.getQeIdentity()))),
        forbidden("in its MRSIGNER", s -> s.quote.qeReport.mrSigner = zeros(32)),
        forbidden("in its product id", s -> s.quote.qeReport.productId = 2),
        forbidden("in its MISCSELECT", s -> s.quote.qeReport.miscSelect = 1 << 31),
        forbidden("in its attributes", s -> s.quote.qeReport.flags |= 2),
        forbidden("the quoting enclave is below every level", s -> s.quote.qeReport.svn = 0));
  }

  private static DynamicTest forbidden(String cause, Consumer<Scenario> fault) {
    return refused(FORBIDDEN, cause, fault);
  }

  private static DynamicTest invalid(String cause, Consumer<Scenario> fault) {
    return refused(INVALID, cause, fault);
  }

  private static DynamicTest refused(Reason reason, String cause, Consumer<Scenario> fault) {
    return dynamicTest(
        cause,
        () -> {
          Scenario scenario = new Scenario(CA);
          fault.accept(scenario);
          assertRefused(reason, cause, () -> scenario.verify(NOW));
        });
  }

  private static SignedJson signedAnew(SignedJson signed, String json) {
    ByteString body = ByteString.copyFromUtf8(json);
    return signed.toBuilder().setBody(body).setSignature(CA.key("tcb").signPlain(body)).build();
  }

  /** The same JSON value in other bytes. */
  private static SignedJson withSpace(SignedJson signed) {
    return signed.toBuilder()
        .setBody(signed.getBody().concat(ByteString.copyFromUtf8(" ")))
        .build();
  }

  /** The same ASN.1 value in other bytes. */
  private static ByteString withIndefiniteLength(ByteString der) {
    int header = 2 + (der.byteAt(1) & 0x7f);
    return ByteString.fromHex("3080").concat(der.substring(header)).concat(zeros(2));
  }

  private static ByteString zeros(int length) {
    return Bytes.wrap(new byte[length]);
  }
}
