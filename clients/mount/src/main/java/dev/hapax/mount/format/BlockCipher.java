package dev.hapax.mount.format;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Key;
import dev.hapax.crypto.Prf;
import dev.hapax.protocol.Bytes;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.List;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Convergent encryption of one block. A block's key is its HMAC under the inner key, so a key
 * covers only one plaintext, and also checks it. This class is not thread-safe.
 */
final class BlockCipher {
  /** This stands for the key of a block of zeros, which is not encrypted. */
  static final ByteString NO_KEY = Bytes.wrap(new byte[Key.BYTES]);

  private static final IvParameterSpec FIRST_COUNTER = new IvParameterSpec(new byte[16]);

  private final List<Prf> hashers;
  private final Cipher ctr;

  /** The keys are from {@link #hashKeysOf}. */
  BlockCipher(List<Key> hashKeys) {
    hashers = hashKeys.stream().map(Key::prf).toList();
    try {
      ctr = Cipher.getInstance("AES/CTR/NoPadding");
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  /** This is kept out of the constructor, since every read makes a cipher of its own. */
  static List<Key> hashKeysOf(List<Key> innerKeys) {
    return innerKeys.stream().map(it -> it.derive("mount block keys")).toList();
  }

  ByteString keyOf(byte[] plain) {
    return Layout.isZeros(plain, 0, Layout.BLOCK)
        ? NO_KEY
        : hashers.getFirst().of(plain, 0, Layout.BLOCK);
  }

  /** Tells whether the plaintext has this block key under any of the inner keys. */
  boolean matches(ByteString key, byte[] plain, int at) {
    for (Prf hasher : hashers) {
      if (hasher.of(plain, at, Layout.BLOCK).equals(key)) {
        return true;
      }
    }
    return false;
  }

  /** Encrypts or decrypts. The two arrays must differ, or the JDK would copy. */
  void apply(ByteString key, byte[] from, int fromAt, byte[] to, int toAt) {
    if (key.equals(NO_KEY)) {
      Arrays.fill(to, toAt, toAt + Layout.BLOCK, (byte) 0);
      return;
    }
    try {
      ctr.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(key.toByteArray(), "AES"), FIRST_COUNTER);
      ctr.doFinal(from, fromAt, Layout.BLOCK, to, toAt);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
