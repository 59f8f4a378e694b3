package dev.hapax.crypto;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import org.junit.jupiter.api.Test;

class SignaturesTest {
  @Test
  void aSignatureHoldsForItsKeyAndMessageOnly() {
    Signatures.Pair pair = Signatures.generate();
    ByteString key = pair.publicKey();
    ByteString message = Bytes.random(64);
    ByteString signature = Signatures.sign(pair.privateKey(), message);
    assertThat(Signatures.verify(key, message, signature)).isTrue();
    assertThat(Signatures.verify(key, message.substring(1), signature)).isFalse();
    assertThat(Signatures.verify(Signatures.generate().publicKey(), message, signature)).isFalse();
    assertThat(Signatures.verify(key, message, signature.substring(1))).isFalse();
    assertThat(Signatures.verify(key.substring(1), message, signature)).isFalse();
    assertThat(Signatures.verify(ByteString.EMPTY, message, ByteString.EMPTY)).isFalse();
  }
}
