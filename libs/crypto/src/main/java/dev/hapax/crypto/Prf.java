package dev.hapax.crypto;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import java.security.GeneralSecurityException;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** HMAC-SHA256 under one key. An instance is reusable, but not thread-safe. */
public final class Prf {
  public static final int BYTES = 32;

  private final Mac mac;

  Prf(SecretKeySpec key) {
    try {
      mac = Mac.getInstance(key.getAlgorithm());
      mac.init(key);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  public ByteString of(byte[] bytes, int offset, int length) {
    mac.update(bytes, offset, length);
    return Bytes.wrap(mac.doFinal());
  }

  /** No two lists of fields give the same input. */
  public ByteString ofFields(ByteString first, ByteString... rest) {
    return Bytes.wrap(mac.doFinal(FieldEncoding.encode(first, rest)));
  }

  public ByteString of(ByteString bytes) {
    return Bytes.wrap(mac.doFinal(bytes.toByteArray()));
  }
}
