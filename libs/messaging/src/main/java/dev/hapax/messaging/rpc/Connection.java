package dev.hapax.messaging.rpc;

import com.sun.management.UnixOperatingSystemMXBean;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;

/** A TCP connection that carries frames: four bytes of length, then the bytes. */
final class Connection implements AutoCloseable {
  static final int MAX_FRAME_BYTES = 16 << 20;

  /** Connections may take only a part of the process's limit of open files. */
  static final long MAX_FILES =
      ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
          ? unix.getMaxFileDescriptorCount()
          : Long.MAX_VALUE;

  private final Socket socket;
  private final DataInputStream input;
  private final DataOutputStream output;

  Connection(Socket socket) throws IOException {
    this.socket = socket;
    socket.setTcpNoDelay(true);
    input = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    output = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream()));
  }

  void send(byte[] frame) throws IOException {
    output.writeInt(frame.length);
    output.write(frame);
    output.flush();
  }

  /** Returns whether the next frame begins, or the connection ends, within the timeout. */
  boolean awaitInput(Duration timeout) throws IOException {
    socket.setSoTimeout((int) timeout.toMillis());
    input.mark(1);
    try {
      var _ = input.read();
      input.reset();
      return true;
    } catch (SocketTimeoutException silent) {
      return false;
    }
  }

  byte[] receive(int maxBytes, Duration timeout) throws IOException {
    socket.setSoTimeout((int) timeout.toMillis());
    int length = input.readInt();
    if (length < 0 || length > maxBytes) {
      throw new IOException(
          "a frame of " + Integer.toUnsignedString(length) + " bytes is too large");
    }
    byte[] frame = new byte[length];
    input.readFully(frame);
    return frame;
  }

  @Override
  public void close() {
    try {
      // Without a time-out, TLS would wait for a frozen peer's closing message.
      socket.setSoTimeout(1);
      socket.close();
    } catch (IOException e) {
      // There is nothing more to do with it either way.
    }
  }
}
