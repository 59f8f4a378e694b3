package dev.hapax.messaging.rpc;

import dev.hapax.messaging.Waiting;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.messaging.Hello;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import javax.net.ssl.SSLException;

/** Calls one {@link RpcServer} over a pool of connections. A request must be safe to repeat. */
public final class RpcClient implements AutoCloseable {
  private static final int MAX_CONNECTIONS = Math.clamp(Connection.MAX_FILES / 32, 8, 256);
  private static final Duration TIMEOUT = Duration.ofSeconds(40);

  /**
   * After this long without an answer, a second connection tells a slow server from a frozen one.
   */
  private static final Duration MAX_SILENCE = Duration.ofSeconds(2);

  private static final Duration HELLO_TIMEOUT = Duration.ofSeconds(3);

  private final InetSocketAddress address;
  private final HostAuth auth;
  private final Semaphore calls = new Semaphore(MAX_CONNECTIONS, true);
  private final Queue<Connection> idle = new ConcurrentLinkedQueue<>();
  private volatile long lastAnswerNanos = System.nanoTime();

  public RpcClient(InetSocketAddress address, HostAuth auth) {
    this.address = address;
    this.auth = auth;
  }

  public InetSocketAddress address() {
    return address;
  }

  /**
   * Throws if the server is gone or frozen. A refusal of the server's is a reply like any other.
   */
  public byte[] call(byte[] request) throws IOException {
    Waiting.acquire(calls, 1, TIMEOUT, "a connection to another service");
    try {
      Connection pooled = idle.poll();
      if (pooled != null) {
        try {
          return exchange(pooled, request);
        } catch (EOFException | SocketException | SSLException stale) {
          // The server has closed the connection while it was idle.
        }
      }
      return exchange(connect(), request);
    } finally {
      calls.release();
    }
  }

  private byte[] exchange(Connection connection, byte[] request) throws IOException {
    try {
      connection.send(request);
      long deadline = System.nanoTime() + TIMEOUT.toNanos();
      while (!connection.awaitInput(MAX_SILENCE)) {
        if (System.nanoTime() - deadline > 0) {
          throw new SocketTimeoutException("no answer within " + TIMEOUT.toSeconds() + " s");
        }
        if (System.nanoTime() - lastAnswerNanos >= MAX_SILENCE.toNanos()) {
          connect().close();
        }
      }
      byte[] reply =
          connection.receive(Connection.MAX_FRAME_BYTES, MAX_SILENCE.plus(HELLO_TIMEOUT));
      lastAnswerNanos = System.nanoTime();
      idle.add(connection);
      return reply;
    } catch (IOException e) {
      connection.close();
      throw e;
    }
  }

  private Connection connect() throws IOException {
    Socket socket = auth.newSocket();
    try {
      socket.setSoTimeout((int) HELLO_TIMEOUT.toMillis());
      socket.connect(address, (int) HELLO_TIMEOUT.toMillis());
      var connection = new Connection(socket);
      connection.send(Format.HELLO.encode(Hello.newBuilder().setSecret(auth.secret()).build()));
      Format.HELLO.decodeReply(connection.receive(1024, HELLO_TIMEOUT), Hello.parser());
      lastAnswerNanos = System.nanoTime();
      return connection;
    } catch (IOException | Refusal e) {
      socket.close();
      throw e instanceof IOException failure ? failure : new IOException(e.getMessage(), e);
    }
  }

  @Override
  public void close() {
    for (Connection connection = idle.poll(); connection != null; connection = idle.poll()) {
      connection.close();
    }
  }
}
