package dev.hapax.crypto;

import com.google.protobuf.ByteString;
import com.google.protobuf.Parser;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;

/**
 * Encrypts and decrypts boxes: format header, key version (two bytes), nonce, ciphertext, tag. A
 * box decrypts only as the same format and with the same context. This class is not thread-safe.
 */
public final class Aead {
  private static final int PREFIX_BYTES = Format.HEADER_BYTES + Short.BYTES;
  private static final int CIPHERTEXT_AT = PREFIX_BYTES + Xaes.NONCE_BYTES;
  public static final int OVERHEAD = CIPHERTEXT_AT + Xaes.TAG_BYTES;

  private final Xaes xaes;

  Aead(Xaes xaes) {
    this.xaes = xaes;
  }

  /** Returns the key version that a box claims. Only decrypting the box checks the claim. */
  public static int keyVersionOf(Format format, ByteString box) {
    var _ = format.body(box);
    if (box.size() < OVERHEAD) {
      throw Refusal.damaged(format + " is cut short");
    }
    return Format.keyVersionOf(box);
  }

  public ByteString encrypt(Format format, byte[] plaintext, ByteString... context) {
    return encrypt(format, 0, plaintext, context);
  }

  public ByteString encrypt(
      Format format, int keyVersion, byte[] plaintext, ByteString... context) {
    byte[] nonce = Bytes.random(Xaes.NONCE_BYTES).toByteArray();
    byte[] box = new byte[OVERHEAD + plaintext.length];
    ByteBuffer.wrap(box).put(format.header()).putShort((short) keyVersion).put(nonce);
    try {
      start(Cipher.ENCRYPT_MODE, box, 0, context)
          .doFinal(plaintext, 0, plaintext.length, box, CIPHERTEXT_AT);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
    return Bytes.wrap(box);
  }

  public byte[] decrypt(Format format, ByteString box, ByteString... context) {
    var _ = keyVersionOf(format, box);
    ByteBuffer bytes = Bytes.viewOf(box);
    int at = bytes.arrayOffset() + bytes.position();
    try {
      return start(Cipher.DECRYPT_MODE, bytes.array(), at, context)
          .doFinal(bytes.array(), at + CIPHERTEXT_AT, box.size() - CIPHERTEXT_AT);
    } catch (AEADBadTagException e) {
      throw Refusal.damaged(format + " fails its check: it was changed, or belongs elsewhere");
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Decrypts a box that holds one protobuf message. */
  public <T> T decrypt(Format format, Parser<T> parser, ByteString box, ByteString... context) {
    return format.parse(Bytes.wrap(decrypt(format, box, context)), parser);
  }

  private Cipher start(int mode, byte[] box, int at, ByteString[] context)
      throws GeneralSecurityException {
    Cipher gcm = xaes.start(mode, Arrays.copyOfRange(box, at + PREFIX_BYTES, at + CIPHERTEXT_AT));
    gcm.updateAAD(FieldEncoding.encode(ByteString.copyFrom(box, at, PREFIX_BYTES), context));
    return gcm;
  }
}
