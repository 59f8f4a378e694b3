package dev.hapax.crypto;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.keys.Envelope;
import dev.hapax.protocol.keys.KeyPair;
import java.util.List;
import org.junit.jupiter.api.Test;

class EnvelopesTest {
  private static final byte[] SECRET = {1, 2, 3};
  private static final ByteString CONTEXT = ByteString.copyFromUtf8("context");

  private final KeyPair holder = Envelopes.generate();
  private final Envelope envelope = Envelopes.encrypt(holder.getPublicKey(), SECRET, CONTEXT);

  @Test
  void anEnvelopeOpensWithItsKeyAndContextOnly() {
    assertThat(Envelopes.decrypt(holder.getPrivateKey(), envelope, CONTEXT)).isEqualTo(SECRET);
    assertThatThrownBy(() -> Envelopes.decrypt(holder.getPrivateKey(), envelope, ByteString.EMPTY))
        .isInstanceOf(Refusal.class);
    for (ByteString key :
        List.of(
            Envelopes.generate().getPrivateKey(),
            Signatures.generate().getPrivateKey(),
            ByteString.EMPTY)) {
      assertThatThrownBy(() -> Envelopes.decrypt(key, envelope, CONTEXT))
          .isInstanceOf(Refusal.class);
    }
  }

  @Test
  void anotherEncapsulationIsRefused() {
    ByteString another =
        Envelopes.encrypt(holder.getPublicKey(), SECRET, CONTEXT).getEncapsulation();
    for (ByteString wrong :
        List.of(another, another.substring(1), Bytes.wrap(new byte[32]), ByteString.EMPTY)) {
      Envelope changed = envelope.toBuilder().setEncapsulation(wrong).build();
      assertThatThrownBy(() -> Envelopes.decrypt(holder.getPrivateKey(), changed, CONTEXT))
          .isInstanceOf(Refusal.class);
    }
  }

  @Test
  void nothingIsSealedToAKeyThatWouldNotHideIt() {
    ByteString smallOrder = holder.getPublicKey().substring(0, 12).concat(Bytes.wrap(new byte[32]));
    for (ByteString key :
        List.of(smallOrder, Signatures.generate().getPublicKey(), ByteString.EMPTY)) {
      assertThatThrownBy(() -> Envelopes.encrypt(key, SECRET, CONTEXT)).isInstanceOf(Refusal.class);
    }
  }
}
