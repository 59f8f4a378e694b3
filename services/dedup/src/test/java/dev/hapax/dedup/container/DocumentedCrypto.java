package dev.hapax.dedup.container;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.stream.Stream;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Boxes and key derivation as docs/design/formats.md gives them, on the JDK alone. */
final class DocumentedCrypto {
  private DocumentedCrypto() {}

  static ByteString hmac(ByteString key, ByteString message) throws GeneralSecurityException {
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(key.toByteArray(), "HmacSHA256"));
    return ByteString.copyFrom(mac.doFinal(message.toByteArray()));
  }

  /** HKDF-Expand. */
  static ByteString expand(ByteString key, int length, String label, ByteString... context)
      throws GeneralSecurityException {
    ByteString info = join(ByteString.copyFromUtf8(label), context);
    ByteString output = ByteString.EMPTY;
    ByteString block = ByteString.EMPTY;
    for (int i = 1; output.size() < length; i++) {
      block = hmac(key, block.concat(info).concat(ByteString.copyFrom(new byte[] {(byte) i})));
      output = output.concat(block);
    }
    return output.substring(0, length);
  }

  static ByteString body(int kind, ByteString bytes) {
    assertThat(bytes.substring(0, 2).toByteArray()).containsExactly(kind, 1);
    return bytes.substring(2);
  }

  static ByteString open(ByteString key, int kind, ByteString box, ByteString... context)
      throws GeneralSecurityException {
    ByteString nonce = body(kind, box).substring(2, 26);
    Cipher gcm = Cipher.getInstance("AES/GCM/NoPadding");
    gcm.init(
        Cipher.DECRYPT_MODE,
        xaesKey(key, nonce.substring(0, 12)),
        new GCMParameterSpec(128, nonce.substring(12).toByteArray()));
    gcm.updateAAD(join(box.substring(0, 4), context).toByteArray());
    return ByteString.copyFrom(gcm.doFinal(box.substring(28).toByteArray()));
  }

  private static SecretKeySpec xaesKey(ByteString key, ByteString halfNonce)
      throws GeneralSecurityException {
    Cipher aes = Cipher.getInstance("AES/ECB/NoPadding");
    aes.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(key.toByteArray(), "AES"));
    ByteBuffer zero = ByteBuffer.wrap(aes.doFinal(new byte[16]));
    long high = (zero.getLong(0) << 1) | (zero.getLong(8) >>> 63);
    long low = (zero.getLong(8) << 1) ^ (zero.getLong(0) < 0 ? 0x87 : 0);
    ByteBuffer blocks = ByteBuffer.allocate(32);
    for (byte counter = 1; counter <= 2; counter++) {
      ByteBuffer block =
          ByteBuffer.allocate(16).put(new byte[] {0, counter, 'X', 0}).put(halfNonce.toByteArray());
      blocks.putLong(block.getLong(0) ^ high).putLong(block.getLong(8) ^ low);
    }
    return new SecretKeySpec(aes.doFinal(blocks.array()), "AES");
  }

  private static ByteString join(ByteString first, ByteString... rest) {
    ByteString joined = ByteString.EMPTY;
    for (ByteString field : Stream.concat(Stream.of(first), Stream.of(rest)).toList()) {
      joined =
          joined
              .concat(ByteString.copyFrom(ByteBuffer.allocate(4).putInt(field.size()).array()))
              .concat(field);
    }
    return joined;
  }
}
