package dev.hapax.messaging.rpc;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.Waiting;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.messaging.Hello;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers other hosts directly, once they have shown the cluster's shared secret. */
public final class RpcServer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(RpcServer.class);
  private static final int MAX_CONNECTIONS = Math.clamp(Connection.MAX_FILES / 8, 32, 4096);
  private static final int MAX_HELLO_BYTES = 256;
  private static final int MAX_REQUEST_BYTES = 1 << 20;

  private final ServerSocket listener;
  private final Set<Connection> connections = ConcurrentHashMap.newKeySet();
  private final ByteString secret;
  private final UnaryOperator<byte[]> handler;

  public RpcServer(InetSocketAddress address, HostAuth auth, UnaryOperator<byte[]> handler)
      throws IOException {
    secret = auth.secret();
    listener = auth.newListener();
    this.handler = handler;
    listener.bind(address, 256);
    Thread.ofVirtual().start(this::accept);
  }

  public InetSocketAddress address() {
    return new InetSocketAddress(listener.getInetAddress(), listener.getLocalPort());
  }

  private void accept() {
    while (!listener.isClosed()) {
      try {
        var connection = new Connection(listener.accept());
        connections.add(connection);
        if (connections.size() > MAX_CONNECTIONS || listener.isClosed()) {
          drop(connection);
        } else {
          // A virtual thread would wake two others for each request, and RocksDB would pin it.
          Thread.ofPlatform().daemon().name("rpc").start(() -> serve(connection));
        }
      } catch (IOException e) {
        if (!listener.isClosed()) {
          LOG.warn("Could not accept a connection: {}", e.getMessage());
          Waiting.pause(Duration.ofMillis(100), "the next connection");
        }
      }
    }
  }

  private void serve(Connection connection) {
    try {
      byte[] hello = connection.receive(MAX_HELLO_BYTES, Duration.ofSeconds(10));
      boolean known =
          Bytes.sameSecret(Format.HELLO.decode(hello, Hello.parser()).getSecret(), secret);
      if (!known) {
        connection.send(Refusal.unavailable("the hosts' shared secrets differ").encode());
        return;
      }
      connection.send(Format.HELLO.encode(Hello.getDefaultInstance()));
      while (true) {
        connection.send(answer(connection.receive(MAX_REQUEST_BYTES, Duration.ofMinutes(10))));
      }
    } catch (IOException | Refusal e) {
      LOG.debug("A connection ended", e);
    } finally {
      drop(connection);
    }
  }

  private byte[] answer(byte[] request) {
    try {
      return handler.apply(request);
    } catch (Refusal refusal) {
      return refusal.encode();
    } catch (RuntimeException e) {
      LOG.error("A request from another host failed", e);
      return new Refusal(Reason.INTERNAL, "a service failed; its log has the cause").encode();
    }
  }

  private void drop(Connection connection) {
    connections.remove(connection);
    connection.close();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    connections.forEach(this::drop);
  }
}
