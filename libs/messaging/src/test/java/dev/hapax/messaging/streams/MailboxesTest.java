package dev.hapax.messaging.streams;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MailboxesTest {
  private static final ByteString SENDER = Bytes.of(7);

  private final Mailboxes mailboxes = new Mailboxes();

  @Test
  void aSenderGetsOnlyItsOwnRepliesAndOnlyUpToABound() {
    assertThat(mailboxes.offer(SENDER.concat(Bytes.of(0)), new byte[1]))
        .as("before a poll")
        .isFalse();
    assertThat(mailboxes.poll(SENDER).getRepliesList()).isEmpty();
    assertThat(mailboxes.offer(Bytes.of(8).concat(Bytes.of(0)), new byte[1])).isFalse();

    List<ByteString> accepted =
        IntStream.range(0, 100)
            .mapToObj(it -> SENDER.concat(Bytes.of(it)))
            .filter(id -> mailboxes.offer(id, new byte[1 << 20]))
            .toList();

    assertThat(accepted).hasSize(4);
    assertThat(mailboxes.poll(SENDER).getRepliesList())
        .map(it -> it.getRequestId())
        .isEqualTo(accepted);
    assertThat(mailboxes.offer(accepted.getFirst(), new byte[1])).isTrue();
  }
}
