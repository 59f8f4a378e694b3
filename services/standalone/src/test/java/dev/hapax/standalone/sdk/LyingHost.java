package dev.hapax.standalone.sdk;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.hapax.protocol.Format;
import dev.hapax.protocol.sealed.SessionMessage;
import dev.hapax.standalone.fixture.Server;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.function.Consumer;

/**
 * A loopback port in front of a test's server. It changes the part of a session's requests that the
 * host reads, so the enclave and the client meet a host that does not do as it was asked.
 */
final class LyingHost implements AutoCloseable {
  private static final int WHOLE_BINARY_MESSAGE = 0x82;
  private static final int MASKED = 0x80;

  private final Server server;
  private final ServerSocket listener;
  private volatile Consumer<SessionMessage.Builder> change = _ -> {};

  LyingHost(Server server) throws IOException {
    this.server = server;
    listener = new ServerSocket(0, 0, InetAddress.ofLiteral("127.0.0.1"));
    Thread.ofVirtual().start(this::accept);
  }

  String url() {
    return "http://127.0.0.1:" + listener.getLocalPort();
  }

  void change(Consumer<SessionMessage.Builder> eachRequest) {
    change = eachRequest;
  }

  private void accept() {
    try {
      while (true) {
        Socket client = listener.accept();
        var upstream = new Socket(server.url().getHost(), server.url().getPort());
        Thread.ofVirtual().start(() -> passRequests(client, upstream));
        Thread.ofVirtual().start(() -> passAnswers(upstream, client));
      }
    } catch (IOException e) {
      // The test has closed the port.
    }
  }

  private static void passAnswers(Socket from, Socket to) {
    try (from;
        to) {
      from.getInputStream().transferTo(to.getOutputStream());
    } catch (IOException e) {
      // One end has gone, and now both have.
    }
  }

  private void passRequests(Socket from, Socket to) {
    try (from;
        to) {
      var in = new DataInputStream(from.getInputStream());
      var out = new DataOutputStream(to.getOutputStream());
      // A session may begin on a connection that has carried other requests, which have no body.
      String head;
      do {
        head = readHead(in);
        out.write(head.getBytes(ISO_8859_1));
      } while (!head.startsWith("GET /v1/session"));
      while (true) {
        passMessage(in, out);
      }
    } catch (IOException e) {
      // One end has gone, and now both have.
    }
  }

  private static String readHead(DataInputStream in) throws IOException {
    var head = new StringBuilder();
    while (head.indexOf("\r\n\r\n") < 0) {
      head.append((char) in.readUnsignedByte());
    }
    return head.toString();
  }

  /** The tests' requests are short, so each is one WebSocket frame of less than 64 KiB. */
  private void passMessage(DataInputStream in, DataOutputStream out) throws IOException {
    if (in.readUnsignedByte() != WHOLE_BINARY_MESSAGE) {
      throw new IOException("the client has ended the session");
    }
    int length = in.readUnsignedByte() - MASKED;
    byte[] payload = new byte[length < 126 ? length : in.readUnsignedShort()];
    byte[] mask = in.readNBytes(4);
    in.readFully(payload);
    for (int i = 0; i < payload.length; i++) {
      payload[i] ^= mask[i % 4];
    }
    SessionMessage.Builder request =
        Format.SESSION_MESSAGE.decode(payload, SessionMessage.parser()).toBuilder();
    change.accept(request);
    byte[] changed = Format.SESSION_MESSAGE.encode(request.build());
    out.write(WHOLE_BINARY_MESSAGE);
    out.write(MASKED + Math.min(changed.length, 126));
    if (changed.length >= 126) {
      out.writeShort(changed.length);
    }
    // A mask of zeros leaves the bytes as they are.
    out.writeInt(0);
    out.write(changed);
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
