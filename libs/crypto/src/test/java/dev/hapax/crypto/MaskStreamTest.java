package dev.hapax.crypto;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.chunkkeys.Masked;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MaskStreamTest {
  private static final ByteString NONE = ByteString.EMPTY;

  private final ByteString secret = Bytes.random(Key.BYTES);
  private final ByteString nonce = Bytes.random(MaskStream.NONCE_BYTES);
  private final KeyRegression access = KeyRegression.at(Key.random(), 3);

  @Test
  void masksFromAheadAreTheSameMasks() {
    MaskStream plain = stream();
    MaskStream ahead = stream();
    var random = new Random(1);
    for (int i = 0; i < 50; i++) {
      byte[] message = new byte[random.nextInt(100)];
      random.nextBytes(message);
      ahead.prepare(random.nextInt(100));
      assertThat(ahead.encrypt(message, NONE)).isEqualTo(plain.encrypt(message, NONE));
    }
  }

  @Test
  void noMaskIsUsedTwice() {
    MaskStream sender = stream();
    assertThat(
            Stream.of(
                    sender.encrypt(new byte[17], NONE),
                    sender.encrypt(new byte[17], NONE),
                    MaskStream.ofAnswers(secret, access, nonce).encrypt(new byte[17], NONE))
                .flatMap(it -> Stream.of(it.getCiphertext().substring(0, 16))))
        .doesNotHaveDuplicates();
    assertThat(sender.encrypt(new byte[1], NONE).getBlock()).isEqualTo(4);
  }

  @Test
  void aMessageOpensOnceUnchangedAndInItsContext() {
    Masked message = stream().encrypt(new byte[] {1, 2, 3}, NONE);
    MaskStream receiver = stream();
    assertThatThrownBy(() ->
            receiver.decrypt(message.toBuilder().setCiphertext(Bytes.random(4)).build(), NONE))
        .isInstanceOf(Refusal.class);
    assertThatThrownBy(() -> receiver.decrypt(message.toBuilder().setBlock(1).build(), NONE))
        .isInstanceOf(Refusal.class);
    assertThatThrownBy(() -> receiver.decrypt(message, nonce)).isInstanceOf(Refusal.class);
    assertThat(receiver.decrypt(message, NONE)).containsExactly(1, 2, 3);
    assertThatThrownBy(() -> receiver.decrypt(message, NONE)).hasMessageContaining("replay");
  }

  private MaskStream stream() {
    return MaskStream.ofQueries(secret, access, nonce);
  }
}
