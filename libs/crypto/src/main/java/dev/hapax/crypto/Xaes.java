package dev.hapax.crypto;

import java.security.GeneralSecurityException;
import java.security.Provider;
import java.security.Security;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * XAES-256-GCM (c2sp.org/XAES-256-GCM): AES-256-GCM under a key derived from the first half of a
 * 24-byte nonce. Nonces that long can be drawn at random without limit, so no counter has to
 * survive a rollback or be shared between copies of an enclave.
 */
final class Xaes {
  static final int NONCE_BYTES = 24;
  static final int TAG_BYTES = 16;
  private static final int BLOCK = 16;
  private static final int HALF = NONCE_BYTES / 2;

  /** Naming the provider saves a search of all providers for each new key. */
  static final Provider PROVIDER = Security.getProvider("SunJCE");

  private final Cipher block;
  private final Cipher gcm;
  private final byte[] cmacSubkey = new byte[BLOCK];

  Xaes(SecretKeySpec key) {
    byte[] encryptedZero;
    try {
      block = Cipher.getInstance("AES/ECB/NoPadding", PROVIDER);
      block.init(Cipher.ENCRYPT_MODE, key);
      gcm = Cipher.getInstance("AES/GCM/NoPadding", PROVIDER);
      encryptedZero = block.doFinal(new byte[BLOCK]);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
    int carry = 0;
    for (int i = BLOCK - 1; i >= 0; i--) {
      cmacSubkey[i] = (byte) (encryptedZero[i] << 1 | carry);
      carry = (encryptedZero[i] >> 7) & 1;
    }
    cmacSubkey[BLOCK - 1] ^= (byte) (-carry & 0x87);
  }

  /** Returns GCM, set up for one message. */
  Cipher start(int mode, byte[] nonce) throws GeneralSecurityException {
    byte[] blocks = new byte[2 * BLOCK];
    for (int i = 0; i < 2; i++) {
      blocks[i * BLOCK + 1] = (byte) (i + 1);
      blocks[i * BLOCK + 2] = 'X';
      System.arraycopy(nonce, 0, blocks, i * BLOCK + 4, HALF);
    }
    for (int i = 0; i < blocks.length; i++) {
      blocks[i] ^= cmacSubkey[i % BLOCK];
    }
    gcm.init(
        mode,
        new SecretKeySpec(block.doFinal(blocks), "AES"),
        new GCMParameterSpec(8 * TAG_BYTES, nonce, HALF, HALF));
    return gcm;
  }
}
