package dev.hapax.s3.object;

import com.google.protobuf.ByteString;
import dev.hapax.http.Exchange;
import dev.hapax.s3.body.Hasher;
import dev.hapax.s3.wire.Fields;
import dev.hapax.s3.wire.S3Error;
import dev.hapax.s3.wire.Texts;
import dev.hapax.s3.wire.Unsupported;
import java.util.Optional;

/** The headers of SSE-S3, which every object has, and of SSE-C. */
public final class Encryption {
  public static final String AES = "AES256";

  private static final String HEADER = "x-amz-server-side-encryption";
  private static final String CUSTOMER = HEADER + "-customer-";
  private static final String SOURCE_CUSTOMER =
      "x-amz-copy-source-server-side-encryption-customer-";
  private static final int KEY_BYTES = 32;

  private Encryption() {}

  public static void requireOurs(String algorithm) {
    if (algorithm.startsWith("aws:kms")) {
      throw S3Error.notImplemented(Unsupported.KMS);
    }
    if (!algorithm.equals(AES)) {
      throw S3Error.badArgument("server-side encryption must be " + AES);
    }
  }

  /** The customer's key; empty for none. */
  static ByteString forWrite(Fields fields) {
    ByteString key = keyIn(fields, CUSTOMER);
    if (fields.has(HEADER) && !key.isEmpty()) {
      throw S3Error.badArgument("a request has " + HEADER + " or a customer's key, not both");
    }
    fields.get(HEADER).ifPresent(Encryption::requireOurs);
    return key;
  }

  static ByteString forRead(Fields fields) {
    if (fields.has(HEADER)) {
      throw S3Error.badArgument(HEADER + " is for writes only");
    }
    return keyIn(fields, CUSTOMER);
  }

  static ByteString ofCopySource(Fields fields) {
    return keyIn(fields, SOURCE_CUSTOMER);
  }

  static void describe(Exchange exchange, ByteString customerKey) {
    if (customerKey.isEmpty()) {
      exchange.setHeader(HEADER, AES);
    } else {
      exchange.setHeader(CUSTOMER + "algorithm", AES);
      exchange.setHeader(CUSTOMER + "key-MD5", md5Of(customerKey));
    }
  }

  private static ByteString keyIn(Fields fields, String prefix) {
    if (fields.names().stream().noneMatch(name -> name.startsWith(prefix))) {
      return ByteString.EMPTY;
    }
    if (!fields.get(prefix + "algorithm").equals(Optional.of(AES))) {
      throw S3Error.badArgument(prefix + "algorithm must be " + AES);
    }
    ByteString key =
        fields
            .get(prefix + "key")
            .flatMap(Texts::fromBase64)
            .filter(it -> it.size() == KEY_BYTES)
            .orElseThrow(() -> S3Error.badArgument(prefix + "key must be 32 bytes in base64"));
    if (!fields.get(prefix + "key-md5").equals(Optional.of(md5Of(key)))) {
      throw S3Error.badArgument(prefix + "key-MD5 must be the key's MD5 in base64");
    }
    return key;
  }

  private static String md5Of(ByteString key) {
    return Texts.base64(Hasher.md5().of(key));
  }
}
