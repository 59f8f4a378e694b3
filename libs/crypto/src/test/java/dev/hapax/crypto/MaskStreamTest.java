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
      assertThat(ahead.seal(message, NONE)).isEqualTo(plain.seal(message, NONE));
    }
  }

  @Test
  void noMaskIsUsedTwice() {
    MaskStream sender = stream();
    assertThat(
            Stream.of(
                    sender.seal(new byte[17], NONE),
                    sender.seal(new byte[17], NONE),
                    MaskStream.ofAnswers(secret, access, nonce).seal(new byte[17], NONE))
                .flatMap(it -> Stream.of(it.getCiphertext().substring(0, 16))))
        .doesNotHaveDuplicates();
    assertThat(sender.seal(new byte[1], NONE).getBlock()).isEqualTo(4);
  }

  @Test
  void aMessageOpensOnceUnchangedAndInItsContext() {
    Masked message = stream().seal(new byte[] {1, 2, 3}, NONE);
    MaskStream receiver = stream();
    assertThatThrownBy(
            () -> receiver.open(message.toBuilder().setCiphertext(Bytes.random(4)).build(), NONE))
        .isInstanceOf(Refusal.class);
    assertThatThrownBy(() -> receiver.open(message.toBuilder().setBlock(1).build(), NONE))
        .isInstanceOf(Refusal.class);
    assertThatThrownBy(() -> receiver.open(message, nonce)).isInstanceOf(Refusal.class);
    assertThat(receiver.open(message, NONE)).containsExactly(1, 2, 3);
    assertThatThrownBy(() -> receiver.open(message, NONE)).hasMessageContaining("replay");
  }

  private MaskStream stream() {
    return MaskStream.ofQueries(secret, access, nonce);
  }
}
