package dev.hapax.attestation.dcap;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import java.io.IOException;
import java.util.function.Function;
import org.bouncycastle.asn1.ASN1Encoding;
import org.bouncycastle.asn1.ASN1Object;
import org.bouncycastle.asn1.ASN1Primitive;

/** ASN.1 in its one canonical encoding. Bouncy Castle bounds the depth of nesting. */
final class Der {
  private Der() {}

  /** Refuses any other encoding, so that the fields that are read are the bytes that are signed. */
  static <T extends ASN1Object> T decode(
      ByteString bytes, Function<Object, T> structure, String name) throws IOException {
    T value = structure.apply(ASN1Primitive.fromByteArray(bytes.toByteArray()));
    Refusal.require(encode(value).equals(bytes), name + " is not in DER");
    return value;
  }

  static ByteString encode(ASN1Object value) throws IOException {
    return Bytes.wrap(value.getEncoded(ASN1Encoding.DER));
  }
}
