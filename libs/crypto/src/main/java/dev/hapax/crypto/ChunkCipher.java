package dev.hapax.crypto;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.ProviderException;
import java.util.Arrays;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;

/**
 * Message-locked encryption of a chunk: AES-256-GCM with a fixed nonce. Each key derives from the
 * hash of the bytes that it encrypts, so it never covers others.
 */
public final class ChunkCipher {
  public static final int OVERHEAD = Format.HEADER_BYTES + Xaes.TAG_BYTES;

  private static final GCMParameterSpec NONCE =
      new GCMParameterSpec(8 * Xaes.TAG_BYTES, new byte[12]);
  private static final Format FORMAT = Format.CLIENT_CHUNK;

  private ChunkCipher() {}

  /** Derives the key as TED does. The seed alone does not give the key without the chunk. */
  public static ByteString keyFor(ByteString seed, ByteString fingerprint) {
    return Key.of(seed).prf().of(fingerprint);
  }

  public static ByteString encrypt(ByteString key, ByteString plaintext) {
    ByteBuffer plain = Bytes.viewOf(plaintext);
    byte[] chunk = Arrays.copyOf(FORMAT.header(), OVERHEAD + plaintext.size());
    try {
      start(Cipher.ENCRYPT_MODE, key)
          .doFinal(
              plain.array(),
              plain.arrayOffset() + plain.position(),
              plain.remaining(),
              chunk,
              Format.HEADER_BYTES);
      return Bytes.wrap(chunk);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  public static byte[] decrypt(ByteString key, ByteString chunk) {
    ByteBuffer body = Bytes.viewOf(FORMAT.body(chunk));
    try {
      return start(Cipher.DECRYPT_MODE, key)
          .doFinal(body.array(), body.arrayOffset() + body.position(), body.remaining());
    } catch (GeneralSecurityException | ProviderException e) {
      throw Refusal.damaged("a chunk is not the one that its key recipe describes");
    }
  }

  private static Cipher start(int mode, ByteString key) throws GeneralSecurityException {
    Cipher gcm = Cipher.getInstance("AES/GCM/NoPadding", Xaes.PROVIDER);
    gcm.init(mode, Key.of(key).spec("AES"), NONCE);
    gcm.updateAAD(FORMAT.header());
    return gcm;
  }
}
