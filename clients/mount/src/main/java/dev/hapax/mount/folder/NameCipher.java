package dev.hapax.mount.folder;

import dev.hapax.crypto.Key;
import dev.hapax.mount.format.UnreadableException;
import java.util.Arrays;
import java.util.Base64;
import org.bouncycastle.crypto.InvalidCipherTextException;
import org.bouncycastle.crypto.modes.GCMSIVBlockCipher;
import org.bouncycastle.crypto.params.AEADParameters;
import org.bouncycastle.crypto.params.KeyParameter;

/**
 * Encrypts names, and the targets of symbolic links, with AES-GCM-SIV under a fixed nonce. A name
 * has one ciphertext in every folder, so that files can be moved with ordinary tools.
 */
final class NameCipher {
  private static final int PADDED_TO = 16;

  private final AEADParameters parameters;

  NameCipher(Key key, String purpose) {
    parameters =
        new AEADParameters(new KeyParameter(key.expand(Key.BYTES, purpose)), 128, new byte[12]);
  }

  String encrypt(byte[] bytes) {
    try {
      return Base64.getUrlEncoder()
          .withoutPadding()
          .encodeToString(
              apply(true, Arrays.copyOf(bytes, Math.ceilDiv(bytes.length, PADDED_TO) * PADDED_TO)));
    } catch (InvalidCipherTextException e) {
      throw new IllegalStateException(e);
    }
  }

  byte[] decrypt(String encrypted) throws UnreadableException {
    try {
      byte[] padded = apply(false, Base64.getUrlDecoder().decode(encrypted));
      int length = padded.length;
      while (length > 0 && padded[length - 1] == 0) {
        length--;
      }
      byte[] bytes = Arrays.copyOf(padded, length);
      if (encrypt(bytes).equals(encrypted)) {
        return bytes;
      }
    } catch (InvalidCipherTextException | IllegalArgumentException e) {
      // The exception below reports this too.
    }
    throw new UnreadableException("its name or target was not encrypted with this folder's key");
  }

  private byte[] apply(boolean encrypts, byte[] input) throws InvalidCipherTextException {
    var siv = new GCMSIVBlockCipher();
    siv.init(encrypts, parameters);
    byte[] output = new byte[siv.getOutputSize(input.length)];
    siv.processBytes(input, 0, input.length, output, 0);
    siv.doFinal(output, 0);
    return output;
  }
}
