package dev.hapax.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.messaging.Position;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class FormatTest {
  private static final Position MESSAGE = Position.newBuilder().setOffset(300).build();

  @Test
  void kindsAreDistinct() {
    assertThat(Stream.of(Format.values()).map(format -> format.header()[0]))
        .doesNotHaveDuplicates();
  }

  @Test
  void anUnknownVersionIsRefusedByName() {
    for (Format format : Format.values()) {
      byte[] bytes = format.encode(MESSAGE);
      assertThat(format.decode(bytes, Position.parser())).isEqualTo(MESSAGE);
      bytes[1] = (byte) 200;
      Refusal refusal = refusalOf(() -> format.decode(bytes, Position.parser()));
      assertThat(refusal.reason()).isEqualTo(Reason.UNKNOWN_VERSION);
      assertThat(refusal).hasMessageContaining(format + " has version 200");
    }
  }

  @Test
  void anotherKindOrACutMessageIsDamaged() {
    byte[] whole = Format.POSITION.encode(MESSAGE);
    for (byte[] bytes :
        List.of(
            Format.USAGE.encode(MESSAGE),
            new byte[0],
            Arrays.copyOf(whole, 1),
            Arrays.copyOf(whole, 4))) {
      assertThat(refusalOf(() -> Format.POSITION.decode(bytes, Position.parser())).reason())
          .isEqualTo(Reason.DAMAGED);
    }
  }

  @Test
  void aRefusalInPlaceOfAReplyIsThrownAgain() {
    byte[] reply = new Refusal(Reason.TOO_LARGE, "why").encode();
    Refusal refusal = refusalOf(() -> Format.POSITION.decodeReply(reply, Position.parser()));
    assertThat(refusal.reason()).isEqualTo(Reason.TOO_LARGE);
    assertThat(refusal).hasMessage("why");
  }

  private static Refusal refusalOf(ThrowingCallable action) {
    return catchThrowableOfType(Refusal.class, action);
  }
}
