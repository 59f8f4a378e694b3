package dev.hapax.standalone.kafka;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.server.ServerSocketFactory;

/**
 * Free loopback ports for Kafka's listeners. Kafka needs the numbers in its settings, seconds
 * before it listens. A port that is let go meanwhile may be taken, so Kafka gets the open sockets.
 */
final class ReservedPorts implements ServerSocketFactory {
  private static final InetAddress LOOPBACK = InetAddress.ofLiteral("127.0.0.1");

  private final Map<String, ServerSocketChannel> byListener = new ConcurrentHashMap<>();

  InetSocketAddress reserveFor(String listener) throws IOException {
    ServerSocketChannel socket = ServerSocketChannel.open();
    socket.bind(new InetSocketAddress(LOOPBACK, 0)).configureBlocking(false);
    byListener.put(listener, socket);
    return new InetSocketAddress(LOOPBACK, socket.socket().getLocalPort());
  }

  /** Kafka closes the socket. The backlog and the buffer stay at the system's defaults. */
  @Override
  public ServerSocketChannel openServerSocket(
      String listener, InetSocketAddress address, int backlog, int receiveBufferBytes) {
    return requireNonNull(byListener.remove(listener), listener);
  }
}
