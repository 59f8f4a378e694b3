package dev.hapax.messaging.rpc;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.Waiting;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.messaging.Hello;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;

/** Calls one {@link RpcServer} over a pool of connections. A request must be safe to repeat. */
public final class RpcClient implements AutoCloseable {
  private static final int MAX_CONNECTIONS = 256;
  private static final Duration TIMEOUT = Duration.ofSeconds(40);

  private final InetSocketAddress address;
  private final byte[] hello;
  private final Semaphore calls = new Semaphore(MAX_CONNECTIONS, true);
  private final Queue<Connection> idle = new ConcurrentLinkedQueue<>();

  public RpcClient(InetSocketAddress address, ByteString secret) {
    this.address = address;
    hello = Format.HELLO.encode(Hello.newBuilder().setSecret(secret).build());
  }

  public byte[] call(byte[] request) {
    Waiting.acquire(calls, 1, TIMEOUT, "a connection to another service");
    try {
      Connection pooled = idle.poll();
      if (pooled != null) {
        try {
          return exchange(pooled, request);
        } catch (EOFException | java.net.SocketException stale) {
          // The server has dropped it while it lay idle.
        }
      }
      return exchange(connect(), request);
    } catch (IOException e) {
      throw new Refusal(Reason.UNAVAILABLE, "another service did not answer: " + e.getMessage(), e);
    } finally {
      calls.release();
    }
  }

  private byte[] exchange(Connection connection, byte[] request) throws IOException {
    try {
      connection.send(request);
      byte[] reply = connection.receive(Connection.MAX_FRAME_BYTES, TIMEOUT);
      idle.add(connection);
      return reply;
    } catch (IOException e) {
      connection.close();
      throw e;
    }
  }

  private Connection connect() throws IOException {
    var socket = new Socket();
    try {
      socket.connect(address, 5_000);
      var connection = new Connection(socket);
      connection.send(hello);
      Format.HELLO.decodeReply(connection.receive(1024, TIMEOUT), Hello.parser());
      return connection;
    } catch (IOException | Refusal e) {
      socket.close();
      throw e;
    }
  }

  @Override
  public void close() {
    for (Connection connection = idle.poll(); connection != null; connection = idle.poll()) {
      connection.close();
    }
  }
}
