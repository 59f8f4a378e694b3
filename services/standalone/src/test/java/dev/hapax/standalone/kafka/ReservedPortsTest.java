package dev.hapax.standalone.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.channels.ServerSocketChannel;
import org.junit.jupiter.api.Test;

class ReservedPortsTest {
  @Test
  void nobodyCanTakeAPortBeforeKafkaListensOnIt() throws Exception {
    var ports = new ReservedPorts();
    InetSocketAddress address = ports.reserveFor("BROKER");

    assertThatThrownBy(() -> new ServerSocket(address.getPort(), 1, address.getAddress()).close())
        .isInstanceOf(BindException.class);

    try (ServerSocketChannel socket = ports.openServerSocket("BROKER", address, 50, -1)) {
      assertThat(socket.getLocalAddress()).isEqualTo(address);
      assertThat(socket.isBlocking()).isFalse();
    }
  }
}
