package dev.hapax.crypto;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class AeadTest {
  private static final byte[] PLAIN = "a word that occurs once".getBytes(UTF_8);
  private static final ByteString CONTEXT = ByteString.copyFromUtf8("context");

  private final Aead aead = Key.random().aead();
  private final ByteString box = aead.encrypt(Format.SEGMENT, 40_000, PLAIN, CONTEXT);

  @Test
  void opensWhatItSealed() {
    assertThat(aead.decrypt(Format.SEGMENT, box, CONTEXT)).isEqualTo(PLAIN);
    assertThat(Aead.keyVersionOf(Format.SEGMENT, box)).isEqualTo(40_000);
    assertThat(box.size()).isEqualTo(PLAIN.length + Aead.OVERHEAD);
  }

  @Test
  void refusesEveryFlippedBitIncludingThoseOfTheGeneration() {
    for (int bit = 0; bit < 8 * box.size(); bit++) {
      byte[] changed = box.toByteArray();
      changed[bit / 8] ^= (byte) (1 << (bit % 8));
      assertRefused(() -> aead.decrypt(Format.SEGMENT, Bytes.wrap(changed), CONTEXT));
    }
  }

  @Test
  void refusesEveryCutAndAnExtension() {
    for (int length = 0; length < box.size(); length++) {
      ByteString cut = box.substring(0, length);
      assertRefused(() -> aead.decrypt(Format.SEGMENT, cut, CONTEXT));
    }
    assertRefused(() -> aead.decrypt(Format.SEGMENT, box.concat(CONTEXT), CONTEXT));
  }

  @Test
  void refusesAnotherFormatEvenWithItsHeader() {
    ByteString relabelled = Bytes.wrap(Format.PAGE.header()).concat(box.substring(2));
    assertRefused(() -> aead.decrypt(Format.PAGE, box, CONTEXT));
    assertRefused(() -> aead.decrypt(Format.PAGE, relabelled, CONTEXT));
  }

  @Test
  void refusesAnotherKeyOrContext() {
    assertRefused(() -> Key.random().aead().decrypt(Format.SEGMENT, box, CONTEXT));
    assertRefused(() -> aead.decrypt(Format.SEGMENT, box));
    assertRefused(() -> aead.decrypt(Format.SEGMENT, box, CONTEXT, ByteString.EMPTY));
    assertRefused(
        () -> aead.decrypt(Format.SEGMENT, box, CONTEXT.substring(0, 3), CONTEXT.substring(3)));
  }

  @Test
  void twoCopiesOfAKeyNeverShareANonce() {
    Key key = Key.random();
    assertThat(
            Stream.generate(() -> key.aead().encrypt(Format.PAGE, PLAIN).substring(4, 28))
                .limit(500))
        .doesNotHaveDuplicates();
  }

  private static void assertRefused(ThrowingCallable action) {
    assertThatThrownBy(action).isInstanceOf(Refusal.class);
  }
}
