package dev.hapax.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.embedded.EmbeddedChannel;
import org.junit.jupiter.api.Test;

class ConnectionsTest {
  private final Connections connections = new Connections();

  @Test
  void theLongestIdleMakesWayAndOneWhoseRequestsOverlapIsNotIdle() {
    EmbeddedChannel busy = open();
    connections.requestBegan(busy);
    connections.requestBegan(busy);
    connections.requestEnded(busy);
    EmbeddedChannel oldest = open();
    EmbeddedChannel next = open();

    for (int count = 3; count <= Connections.MAX; count++) {
      open();
    }

    assertThat(oldest.isOpen()).isFalse();
    assertThat(busy.isOpen()).isTrue();
    assertThat(next.isOpen()).isTrue();
  }

  private EmbeddedChannel open() {
    var channel = new EmbeddedChannel();
    connections.opened(channel);
    return channel;
  }
}
