package dev.hapax.bench.load;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.Locale;

/**
 * Just enough HTTP/1.1 to keep one connection busy, with one write and mostly one read a request.
 * The client shares its cores with the server, so what it spends is missing from the result.
 */
final class Connection implements Closeable {
  private static final int MAX_HEAD_BYTES = 8192;
  private static final int TIMEOUT_MILLIS = 120_000;
  private static final String LENGTH_HEADER = "\r\ncontent-length:";

  private final Socket socket;
  private final InputStream in;
  private final OutputStream out;
  private final String headers;
  private final byte[] buffer;
  private int filled;

  /** An empty token sends no Authorization header. */
  Connection(URI server, String token, int maxBodyBytes) throws IOException {
    socket = new Socket(server.getHost(), server.getPort());
    socket.setTcpNoDelay(true);
    socket.setSoTimeout(TIMEOUT_MILLIS);
    in = socket.getInputStream();
    out = socket.getOutputStream();
    headers =
        " HTTP/1.1\r\nHost: "
            + server.getAuthority()
            + (token.isEmpty() ? "" : "\r\nAuthorization: Bearer " + token);
    buffer = new byte[MAX_HEAD_BYTES + maxBodyBytes];
  }

  void put(String target, byte[] body) throws IOException {
    exchange("PUT " + target, "\r\nContent-Length: " + body.length, body);
  }

  /** The body is valid until the next request. */
  ByteBuffer get(String target) throws IOException {
    return exchange("GET " + target, "", new byte[0]);
  }

  private ByteBuffer exchange(String request, String lengthHeader, byte[] body) throws IOException {
    byte[] sentHead = (request + headers + lengthHeader + "\r\n\r\n").getBytes(ISO_8859_1);
    out.write(buffer, 0, ByteBuffer.wrap(buffer).put(sentHead).put(body).position());

    int headBytes = readHead();
    String head = new String(buffer, 0, headBytes, ISO_8859_1);
    int length = contentLength(request, head);
    while (filled - headBytes < length) {
      readMore();
    }
    if (!head.startsWith("HTTP/1.1 2")) {
      throw new IOException(
          "%s got %s: %s"
              .formatted(
                  request, statusLine(head), new String(buffer, headBytes, length, ISO_8859_1)));
    }
    return ByteBuffer.wrap(buffer, headBytes, length);
  }

  private int readHead() throws IOException {
    filled = 0;
    for (int end = 4; ; end++) {
      while (filled < end) {
        readMore();
      }
      if (buffer[end - 1] == '\n' && buffer[end - 3] == '\n') {
        return end;
      }
    }
  }

  private void readMore() throws IOException {
    if (filled == buffer.length) {
      throw new IOException("a reply is longer than " + buffer.length + " bytes");
    }
    int read = in.read(buffer, filled, buffer.length - filled);
    if (read < 0) {
      throw new EOFException("the server closed a connection");
    }
    filled += read;
  }

  private static int contentLength(String request, String head) throws IOException {
    int at = head.toLowerCase(Locale.ROOT).indexOf(LENGTH_HEADER);
    if (at < 0) {
      throw new IOException(request + " got " + statusLine(head) + " without a Content-Length");
    }
    int from = at + LENGTH_HEADER.length();
    return Integer.parseInt(head.substring(from, head.indexOf('\r', from)).strip());
  }

  private static String statusLine(String head) {
    return head.lines().findFirst().orElse("");
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
