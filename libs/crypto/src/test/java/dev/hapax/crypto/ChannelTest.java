package dev.hapax.crypto;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class ChannelTest {
  private final Handshake initiator = new Handshake("test");
  private final Handshake.Response response = new Handshake("test").respond(initiator.initiate());

  @Test
  void aFrameOpensOnceInOrderAndAtTheOtherEndOnly() {
    Channel sender = initiator.complete(response.reply());
    Channel receiver = response.channel();
    ByteString first = sender.send(new byte[] {1});
    ByteString second = sender.send(new byte[] {2});
    assertRefused(() -> receiver.receive(second));
    assertRefused(() -> sender.receive(first));
    assertThat(receiver.receive(first).toByteArray()).containsExactly(1);
    assertRefused(() -> receiver.receive(first));
    assertThat(receiver.receive(second).toByteArray()).containsExactly(2);
  }

  @Test
  void aCutFrameIsRefused() {
    ByteString frame = initiator.complete(response.reply()).send(new byte[20]);
    for (int length = 0; length < frame.size(); length++) {
      ByteString cut = frame.substring(0, length);
      assertRefused(() -> response.channel().receive(cut));
    }
  }

  @Test
  void aReplyUnderAnotherPrologueIsRefused() {
    var other = new Handshake("other");
    ByteString reply = new Handshake("test").respond(other.initiate()).reply();
    assertRefused(() -> other.complete(reply));
  }

  @Test
  void aShortMessageOrAKeyOfSmallOrderIsRefused() {
    assertRefused(() -> new Handshake("test").respond(Bytes.random(31)));
    assertRefused(() -> new Handshake("test").respond(Bytes.wrap(new byte[32])));
    assertRefused(() -> initiator.complete(response.reply().substring(1)));
  }

  private static void assertRefused(ThrowingCallable action) {
    assertThatThrownBy(action).isInstanceOf(Refusal.class);
  }
}
