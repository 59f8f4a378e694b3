package dev.hapax.standalone.volume;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.standalone.cli.Cli;
import dev.hapax.standalone.fixture.Server;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.ByteBuffer;

/** The least of an NBD client: the oldest way to choose an export, and simple replies. */
final class NbdClient implements AutoCloseable {
  static final int READ = 0;
  static final int WRITE = 1;
  static final int FLUSH = 3;
  static final int TRIM = 4;
  static final int WRITE_ZEROES = 6;
  static final int FUA = 1;

  final DataInputStream in;
  final DataOutputStream out;

  private final Socket socket;

  /** It has sent its flags, and no option yet. */
  NbdClient(URI url) throws IOException {
    socket = new Socket(url.getHost(), url.getPort());
    socket.setTcpNoDelay(true);
    socket.setSoTimeout((int) Server.PATIENCE.toMillis());
    in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    out = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream()));
    assertThat(new String(in.readNBytes(18), UTF_8)).startsWith("NBDMAGICIHAVEOPT");
    out.writeInt(1);
  }

  static NbdClient of(Cli.Service served) throws IOException {
    return new NbdClient(URI.create(served.url())).chooseDefaultExport();
  }

  void sendOption(int option, byte[] data) throws IOException {
    out.writeBytes("IHAVEOPT");
    out.writeInt(option);
    out.writeInt(data.length);
    out.write(data);
    out.flush();
  }

  /** Returns the type of the first reply. */
  int option(int option, byte[] data) throws IOException {
    sendOption(option, data);
    in.skipNBytes(12);
    int type = in.readInt();
    in.skipNBytes(in.readInt());
    return type;
  }

  NbdClient chooseDefaultExport() throws IOException {
    sendOption(1, new byte[0]);
    in.skipNBytes(8 + 2 + 124);
    return this;
  }

  void send(int flags, int type, long offset, int length, byte[] payload) throws IOException {
    out.write(
        ByteBuffer.allocate(28)
            .putInt(0x25609513)
            .putShort((short) flags)
            .putShort((short) type)
            .putLong(0)
            .putLong(offset)
            .putInt(length)
            .array());
    out.write(payload);
    out.flush();
  }

  /** Returns the error. */
  int request(int flags, int type, long offset, int length, byte[] payload) throws IOException {
    send(flags, type, offset, length, payload);
    assertThat(in.readInt()).isEqualTo(0x67446698);
    int error = in.readInt();
    in.skipNBytes(8);
    return error;
  }

  int request(int type, long offset, int length) throws IOException {
    return request(0, type, offset, length, new byte[0]);
  }

  byte[] read(long offset, int length) throws IOException {
    assertThat(request(READ, offset, length)).isZero();
    return in.readNBytes(length);
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
