package dev.hapax.attestation.dcap;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1EncodableVector;
import org.bouncycastle.asn1.ASN1Enumerated;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.DEROctetString;
import org.bouncycastle.asn1.DERSequence;

/** Builds a quote of a {@link TestCa}. The fields are for this package's tests to spoil. */
public final class TestQuote {
  final ReportDraft report = new ReportDraft();
  final ReportDraft qeReport = new ReportDraft();
  final int[] componentSvns = new int[16];
  final CertificateDraft pck;
  final CertificateDraft pckCa;
  final CertificateDraft root;
  int version = 3;
  int keyType = 2;
  int teeType;
  int pceSvn;
  int certificationType = 5;
  ByteString vendor = ByteString.fromHex("939a7233f79c4ca9940a0db3957f0607");
  ByteString attestationKey;
  TestKey quoteSigner;
  TestKey qeReportSigner;
  UnaryOperator<ByteString> binding = UnaryOperator.identity();
  UnaryOperator<ByteString> chain = UnaryOperator.identity();
  UnaryOperator<ASN1Encodable[]> sgxFields = UnaryOperator.identity();

  private final ByteString fmspc;

  TestQuote(TestCa ca) {
    fmspc = ca.platform().fmspc();
    pck = ca.pckDraft();
    pckCa = ca.pckCaDraft();
    root = ca.rootDraft();
    quoteSigner = ca.key("attestation");
    attestationKey = quoteSigner.coordinates();
    qeReportSigner = pck.key;
    qeReport.mrSigner = TestCa.QE_MRSIGNER;
    qeReport.productId = 1;
    qeReport.flags = 0x15;
    qeReport.svn = TestCa.svnOf(TcbStatus.UP_TO_DATE);
    status(TcbStatus.UP_TO_DATE);
  }

  public TestQuote mrEnclave(ByteString measurement) {
    Refusal.require(measurement.size() == 32, "MRENCLAVE has 32 bytes");
    report.mrEnclave = measurement;
    return this;
  }

  public TestQuote mrSigner(ByteString signer) {
    Refusal.require(signer.size() == 32, "MRSIGNER has 32 bytes");
    report.mrSigner = signer;
    return this;
  }

  public TestQuote productId(int productId) {
    report.productId = productId;
    return this;
  }

  public TestQuote svn(int svn) {
    report.svn = svn;
    return this;
  }

  /** Up to 64 bytes, padded with zeros. */
  public TestQuote reportData(ByteString data) {
    report.data = data;
    return this;
  }

  public TestQuote debug(boolean debug) {
    report.flags = debug ? report.flags | 2 : report.flags & ~2;
    return this;
  }

  /** Puts the platform at the level that has this status. */
  public TestQuote status(TcbStatus status) {
    pceSvn = TestCa.svnOf(status);
    Arrays.fill(componentSvns, pceSvn);
    return this;
  }

  /** The enclave's local report of 432 bytes, with zeros for its key id and MAC. */
  public ByteString localReport() {
    return report.encode().concat(Bytes.wrap(new byte[48]));
  }

  public ByteString sign() {
    ByteString signed =
        join(
            number(version, 2),
            number(keyType, 2),
            number(teeType, 4),
            number(qeReport.svn, 2),
            number(pceSvn, 2),
            vendor,
            Bytes.wrap(new byte[20]),
            report.encode());
    ByteString certification =
        version == 4 ? join(number(6, 2), sized(qeCertification())) : qeCertification();
    return join(signed, sized(join(quoteSigner.signPlain(signed), attestationKey, certification)));
  }

  private ByteString qeCertification() {
    ByteString authenticationData = Bytes.sha256(ByteString.copyFromUtf8("authentication data"));
    qeReport.data = binding.apply(Bytes.sha256(attestationKey.concat(authenticationData)));
    addSgxExtension();
    ByteString pem = chain.apply(CertificateDraft.pem(pck, pckCa, root)).concat(number(0, 1));
    return join(
        qeReport.encode(),
        qeReportSigner.signPlain(qeReport.encode()),
        number(authenticationData.size(), 2),
        authenticationData,
        number(certificationType, 2),
        sized(pem));
  }

  private void addSgxExtension() {
    ASN1EncodableVector tcb = new ASN1EncodableVector();
    byte[] cpuSvn = new byte[16];
    for (int i = 0; i < componentSvns.length; i++) {
      tcb.add(sgxField("2." + (i + 1), new ASN1Integer(componentSvns[i])));
      cpuSvn[i] = (byte) componentSvns[i];
    }
    tcb.add(sgxField("2.17", new ASN1Integer(pceSvn)));
    tcb.add(sgxField("2.18", new DEROctetString(cpuSvn)));
    ASN1Encodable[] fields =
        sgxFields.apply(
            new ASN1Encodable[] {
              sgxField("1", new DEROctetString(new byte[16])),
              sgxField("2", new DERSequence(tcb)),
              sgxField("3", new DEROctetString(new byte[2])),
              sgxField("4", new DEROctetString(fmspc.toByteArray())),
              sgxField("5", new ASN1Enumerated(0))
            });
    if (fields.length > 0) {
      pck.extensions.put(
          SgxExtension.OID,
          CertificateDraft.extension(SgxExtension.OID, false, new DERSequence(fields)));
    }
  }

  private static DERSequence sgxField(String branch, ASN1Encodable value) {
    return new DERSequence(new ASN1Encodable[] {SgxExtension.OID.branch(branch), value});
  }

  private static ByteString sized(ByteString bytes) {
    return number(bytes.size(), 4).concat(bytes);
  }

  private static ByteString number(int value, int length) {
    return ByteString.copyFrom(
        ByteBuffer.allocate(4).order(ByteOrder.LITTLE_ENDIAN).putInt(value).array(), 0, length);
  }

  private static ByteString join(ByteString... parts) {
    return ByteString.copyFrom(List.of(parts));
  }
}
