package dev.hapax.attestation.dcap;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import java.util.List;
import java.util.stream.IntStream;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.ASN1Sequence;

/** What Intel certifies about a platform in its PCK certificate. */
record SgxExtension(ByteString fmspc, ByteString pceId, PlatformTcb tcb) {
  static final ASN1ObjectIdentifier OID = new ASN1ObjectIdentifier("1.2.840.113741.1.13.1");
  static final int PCE_ID_BYTES = 2;

  private static final String NAME = "the PCK certificate's SGX extension";
  private static final ASN1ObjectIdentifier TCB = OID.branch("2");
  private static final ASN1ObjectIdentifier PCE_SVN = TCB.branch("17");
  private static final ASN1ObjectIdentifier PCE_ID = OID.branch("3");
  private static final ASN1ObjectIdentifier FMSPC = OID.branch("4");

  static SgxExtension parse(ByteString der) {
    Refusal.require(!der.isEmpty(), NAME + " is missing");
    return InputChecks.parse(NAME, () -> read(ASN1Sequence.getInstance(der.toByteArray())));
  }

  private static SgxExtension read(ASN1Sequence fields) {
    ASN1Sequence tcb = ASN1Sequence.getInstance(field(fields, TCB));
    List<Integer> components =
        IntStream.rangeClosed(1, PlatformTcb.COMPONENTS)
            .mapToObj(i -> integer(tcb, TCB.branch(Integer.toString(i))))
            .toList();
    return new SgxExtension(
        octets(fields, FMSPC),
        octets(fields, PCE_ID),
        new PlatformTcb(components, integer(tcb, PCE_SVN)));
  }

  private static int integer(ASN1Sequence fields, ASN1ObjectIdentifier id) {
    return ASN1Integer.getInstance(field(fields, id)).intValueExact();
  }

  private static ByteString octets(ASN1Sequence fields, ASN1ObjectIdentifier id) {
    return Bytes.wrap(ASN1OctetString.getInstance(field(fields, id)).getOctets());
  }

  private static ASN1Encodable field(ASN1Sequence fields, ASN1ObjectIdentifier id) {
    for (ASN1Encodable field : fields) {
      ASN1Sequence pair = ASN1Sequence.getInstance(field);
      if (id.equals(pair.getObjectAt(0).toASN1Primitive())) {
        return pair.getObjectAt(1);
      }
    }
    throw Refusal.invalid(NAME + " lacks " + id);
  }
}
