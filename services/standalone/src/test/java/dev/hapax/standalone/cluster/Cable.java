package dev.hapax.standalone.cluster;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** A port in front of another, which can swallow all that passes, as a broken network does. */
final class Cable implements AutoCloseable {
  private final ServerSocket listener =
      new ServerSocket(0, 256, InetAddress.ofLiteral("127.0.0.1"));
  private final int target;
  private volatile boolean cut;

  Cable(int target) throws IOException {
    this.target = target;
    Thread.ofVirtual().start(this::accept);
  }

  String url() {
    return "http://127.0.0.1:" + listener.getLocalPort();
  }

  void cut() {
    cut = true;
  }

  void mend() {
    cut = false;
  }

  private void accept() {
    while (!listener.isClosed()) {
      try {
        Socket client = listener.accept();
        Thread.ofVirtual().start(() -> connect(client));
      } catch (IOException closed) {
        return;
      }
    }
  }

  private void connect(Socket client) {
    try (client;
        var server = new Socket(InetAddress.ofLiteral("127.0.0.1"), target)) {
      Thread.ofVirtual().start(() -> pump(server, client));
      pump(client, server);
    } catch (IOException e) {
      // The client sees its connection end.
    }
  }

  /** What is held up arrives late, as TCP would bring it. */
  private void pump(Socket from, Socket to) {
    byte[] buffer = new byte[64 * 1024];
    try (from;
        to) {
      to.setTcpNoDelay(true);
      for (int length = from.getInputStream().read(buffer);
          length >= 0;
          length = from.getInputStream().read(buffer)) {
        while (cut && !listener.isClosed()) {
          Thread.sleep(50);
        }
        to.getOutputStream().write(buffer, 0, length);
      }
    } catch (IOException | InterruptedException e) {
      // One end has gone, and now both have.
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
