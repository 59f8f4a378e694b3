package dev.hapax.crypto;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.HexFormat;
import javax.crypto.Cipher;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class XaesTest {
  /** The vectors of c2sp.org/XAES-256-GCM. They take the two branches of the CMAC subkey. */
  @ParameterizedTest
  @CsvSource({
    "1, '', ce546ef63c9cc60765923609b33a9a1974e96e52daf2fcf7075e2271",
    "3, c2sp.org/XAES-256-GCM, 986ec1832593df5443a179437fd083bf3fdb41abd740a21f71eb769d"
  })
  void matchesTheSpecification(byte keyByte, String associated, String expected)
      throws GeneralSecurityException {
    byte[] key = new byte[32];
    Arrays.fill(key, keyByte);
    Cipher gcm =
        new Xaes(new SecretKeySpec(key, "AES"))
            .start(Cipher.ENCRYPT_MODE, "ABCDEFGHIJKLMNOPQRSTUVWX".getBytes(UTF_8));
    gcm.updateAAD(associated.getBytes(UTF_8));
    assertThat(HexFormat.of().formatHex(gcm.doFinal("XAES-256-GCM".getBytes(UTF_8))))
        .isEqualTo(expected);
  }
}
