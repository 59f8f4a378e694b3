package dev.hapax.crypto;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.chunkkeys.Masked;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;

/**
 * One direction of a channel: AES-256-CTR, then HMAC-SHA256. Its masks do not depend on the
 * messages, so they can be computed ahead (SGXDedup's speculative encryption). The sender draws the
 * nonce. This class is not thread-safe.
 */
public final class MaskStream {
  public static final int NONCE_BYTES = 16;
  private static final int BLOCK_BYTES = 16;
  private static final byte[] NO_MASKS = new byte[0];

  private final int version;
  private final ByteString nonce;
  private final Key cipherKey;
  private final Prf authenticator;
  private long nextBlock;

  /** The precomputed key stream, which starts at {@link #nextBlock}. */
  private byte[] masks = NO_MASKS;

  private MaskStream(ByteString secret, KeyRegression access, String direction, ByteString nonce) {
    Refusal.require(nonce.size() == NONCE_BYTES, "a nonce has 16 bytes");
    version = access.version();
    this.nonce = Bytes.detach(nonce);
    Key key = Key.of(secret).derive(direction, access.key(), nonce);
    cipherKey = key.derive("masks");
    authenticator = key.derive("tags").prf();
  }

  /** The secret keeps other clients out, and the access key keeps revoked clients out. */
  public static MaskStream ofQueries(ByteString secret, KeyRegression access, ByteString nonce) {
    return new MaskStream(secret, access, "key queries", nonce);
  }

  public static MaskStream ofAnswers(ByteString secret, KeyRegression access, ByteString nonce) {
    return new MaskStream(secret, access, "key answers", nonce);
  }

  public int version() {
    return version;
  }

  public ByteString nonce() {
    return nonce;
  }

  /** The message decrypts only with the same context. */
  public Masked encrypt(byte[] plaintext, ByteString context) {
    long block = nextBlock;
    ByteString ciphertext = Bytes.wrap(apply(block, plaintext.clone()));
    return Masked.newBuilder()
        .setVersion(version)
        .setNonce(nonce)
        .setBlock(block)
        .setCiphertext(ciphertext)
        .setTag(tagOf(block, ciphertext, context))
        .build();
  }

  /** Messages may be skipped, but none decrypts twice or after a later one. */
  public byte[] decrypt(Masked message, ByteString context) {
    ByteString expected = tagOf(message.getBlock(), message.getCiphertext(), context);
    Refusal.forbidUnless(
        Bytes.sameSecret(expected, message.getTag()),
        "the batch is not under the current access key");
    if (message.getBlock() < nextBlock) {
      // An honest host repeats a batch whose answer it has lost, and the client then sends a new
      // one.
      throw Refusal.unavailable("the batch is a replay");
    }
    return apply(message.getBlock(), message.getCiphertext().toByteArray());
  }

  /** Precomputes the masks for a next message of up to this size. A size of 0 frees them. */
  public void prepare(int bytes) {
    masks = bytes == 0 ? NO_MASKS : encrypt(nextBlock, new byte[bytes]);
  }

  private byte[] apply(long block, byte[] data) {
    if (block == nextBlock && data.length <= masks.length) {
      Bytes.xorInto(data, masks);
    } else {
      encrypt(block, data);
    }
    masks = NO_MASKS;
    nextBlock = block + Math.max(1, Math.ceilDiv(data.length, BLOCK_BYTES));
    return data;
  }

  private byte[] encrypt(long block, byte[] data) {
    try {
      Cipher ctr = Cipher.getInstance("AES/CTR/NoPadding");
      byte[] counter = ByteBuffer.allocate(BLOCK_BYTES).putLong(Long.BYTES, block).array();
      ctr.init(Cipher.ENCRYPT_MODE, cipherKey.spec("AES"), new IvParameterSpec(counter));
      ctr.doFinal(data, 0, data.length, data);
      return data;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private ByteString tagOf(long block, ByteString ciphertext, ByteString context) {
    return authenticator.ofFields(Bytes.of(block), context, ciphertext);
  }
}
