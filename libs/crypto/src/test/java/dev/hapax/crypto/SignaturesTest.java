package dev.hapax.crypto;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.keys.KeyPair;
import org.junit.jupiter.api.Test;

class SignaturesTest {
  private static final ByteString MESSAGE = ByteString.copyFromUtf8("message");

  private final KeyPair pair = Signatures.generate();
  private final ByteString key = pair.getPublicKey();
  private final ByteString signature = Signatures.sign(pair.getPrivateKey(), "test", MESSAGE);

  @Test
  void holdsOnlyForItsKeyPurposeAndFields() {
    assertThat(Signatures.verify(key, signature, "test", MESSAGE)).isTrue();
    assertThat(Signatures.verify(Signatures.generate().getPublicKey(), signature, "test", MESSAGE))
        .isFalse();
    assertThat(Signatures.verify(key, signature, "other", MESSAGE)).isFalse();
    assertThat(Signatures.verify(key, signature, "test", MESSAGE.substring(1))).isFalse();
    assertThat(
            Signatures.verify(
                key, signature, "test", MESSAGE.substring(0, 1), MESSAGE.substring(1)))
        .isFalse();
  }

  @Test
  void aMalformedKeyOrSignatureIsSimplyWrong() {
    assertThat(Signatures.verify(key.substring(1), signature, "test", MESSAGE)).isFalse();
    assertThat(Signatures.verify(key, signature.substring(1), "test", MESSAGE)).isFalse();
    assertThat(Signatures.verify(key, ByteString.EMPTY, "test", MESSAGE)).isFalse();
  }
}
