package dev.hapax.crypto;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Noise's CipherState for AES-GCM: one direction of a session, with a counter as its nonce. */
final class FrameCipher {
  static final int TAG_BYTES = 16;

  private final SecretKeySpec key;
  private long counter;

  FrameCipher(byte[] keys, int offset) {
    key = new SecretKeySpec(keys, offset, Key.BYTES, "AES");
  }

  ByteString encrypt(ByteString associated, ByteString plaintext) {
    return apply(Cipher.ENCRYPT_MODE, associated, plaintext);
  }

  ByteString decrypt(ByteString associated, ByteString frame) {
    if (frame.size() < TAG_BYTES) {
      throw Refusal.damaged("a session frame is cut short");
    }
    return apply(Cipher.DECRYPT_MODE, associated, frame);
  }

  private ByteString apply(int mode, ByteString associated, ByteString input) {
    try {
      Cipher gcm = Cipher.getInstance("AES/GCM/NoPadding");
      byte[] nonce = ByteBuffer.allocate(12).putLong(4, counter).array();
      gcm.init(mode, key, new GCMParameterSpec(8 * TAG_BYTES, nonce));
      gcm.updateAAD(associated.toByteArray());
      ByteBuffer bytes = Bytes.viewOf(input);
      byte[] output =
          gcm.doFinal(bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining());
      counter = Math.incrementExact(counter);
      return Bytes.wrap(output);
    } catch (AEADBadTagException e) {
      throw Refusal.damaged("a session frame was changed, replayed or sent out of order");
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
