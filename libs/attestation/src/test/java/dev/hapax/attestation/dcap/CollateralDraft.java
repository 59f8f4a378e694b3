package dev.hapax.attestation.dcap;

import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.attestation.Collateral;
import java.time.Instant;
import java.util.Collections;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Sound collateral, of which a test may spoil any part before it is signed. */
final class CollateralDraft {
  final CertificateDraft pckCa;
  final CertificateDraft root;
  final CrlDraft rootCrl;
  final CrlDraft pckCrl;
  final DocumentDraft tcbInfo;
  final DocumentDraft qeIdentity;

  CollateralDraft(TestCa ca, Instant start, Instant end) {
    pckCa = ca.pckCaDraft();
    root = ca.rootDraft();
    rootCrl = new CrlDraft(root, start, end);
    pckCrl = new CrlDraft(pckCa, start, end);
    tcbInfo = new DocumentDraft(ca, tcbInfoFields(ca.platform()), start, end);
    qeIdentity = new DocumentDraft(ca, qeIdentityFields(), start, end);
  }

  Collateral sign() {
    return Collateral.newBuilder()
        .setRootCrl(rootCrl.sign())
        .setPckCrl(pckCrl.sign())
        .setPckCrlIssuerChain(CertificateDraft.pem(pckCa, root))
        .setTcbInfo(tcbInfo.sign())
        .setQeIdentity(qeIdentity.sign())
        .build();
  }

  private static String tcbInfoFields(PlatformModel platform) {
    String levels =
        Stream.of(TcbStatus.values())
            .map(CollateralDraft::platformLevel)
            .collect(Collectors.joining(","));
    return "'id':'SGX','version':3,'fmspc':'%s','pceId':'0000','tcbType':0,'tcbLevels':[%s]"
        .formatted(Bytes.hex(platform.fmspc()).toUpperCase(Locale.ROOT), levels);
  }

  private static String platformLevel(TcbStatus status) {
    int svn = TestCa.svnOf(status);
    String components = String.join(",", Collections.nCopies(16, "{'svn':" + svn + "}"));
    return level("'sgxtcbcomponents':[" + components + "],'pcesvn':" + svn, status, "TEST-SA-");
  }

  private static String qeIdentityFields() {
    String levels =
        Stream.of(TcbStatus.UP_TO_DATE, TcbStatus.OUT_OF_DATE, TcbStatus.REVOKED)
            .map(status -> level("'isvsvn':" + TestCa.svnOf(status), status, "TEST-QE-"))
            .collect(Collectors.joining(","));
    return "'id':'QE','version':2,'miscselect':'00000000','miscselectMask':'FFFFFFFF',"
        + "'attributes':'11000000000000000000000000000000',"
        + "'attributesMask':'FBFFFFFFFFFFFFFF0000000000000000',"
        + "'mrsigner':'%s','isvprodid':1,'tcbLevels':[%s]"
            .formatted(Bytes.hex(TestCa.QE_MRSIGNER), levels);
  }

  private static String level(String tcb, TcbStatus status, String advisoryPrefix) {
    String advisories =
        status == TcbStatus.UP_TO_DATE ? "" : ",'advisoryIDs':['" + advisoryPrefix + status + "']";
    return "{'tcb':{%s},'tcbDate':'2024-03-13T00:00:00Z','tcbStatus':'%s'%s}"
        .formatted(tcb, status, advisories);
  }
}
