package dev.hapax.nbd.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.ByteBuffer;

/** A minimal NBD client, which chooses an export in the oldest way and takes simple replies. */
public final class NbdClient implements AutoCloseable {
  public static final int READ = 0;
  public static final int WRITE = 1;
  public static final int FLUSH = 3;
  public static final int TRIM = 4;
  public static final int WRITE_ZEROES = 6;
  public static final int BLOCK_STATUS = 7;
  public static final int FUA = 1;

  public static final int EPERM = 1;
  public static final int EIO = 5;
  public static final int EINVAL = 22;
  public static final int ENOSPC = 28;

  public final DataInputStream in;
  public final DataOutputStream out;

  private final Socket socket;

  /** It has sent its flags, and no option yet. */
  public NbdClient(URI url) throws IOException {
    socket = new Socket(url.getHost(), url.getPort());
    socket.setTcpNoDelay(true);
    socket.setSoTimeout(120_000);
    in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    out = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream()));
    assertThat(new String(in.readNBytes(18), UTF_8)).startsWith("NBDMAGICIHAVEOPT");
    out.writeInt(1);
  }

  public static NbdClient of(String url) throws IOException {
    return new NbdClient(URI.create(url)).chooseDefaultExport();
  }

  public void sendOption(int option, byte[] data) throws IOException {
    out.writeBytes("IHAVEOPT");
    out.writeInt(option);
    out.writeInt(data.length);
    out.write(data);
    out.flush();
  }

  /** Returns the type of the first reply. */
  public int option(int option, byte[] data) throws IOException {
    sendOption(option, data);
    in.skipNBytes(12);
    int type = in.readInt();
    in.skipNBytes(in.readInt());
    return type;
  }

  public NbdClient chooseDefaultExport() throws IOException {
    sendOption(1, new byte[0]);
    in.skipNBytes(8 + 2 + 124);
    return this;
  }

  public void send(int flags, int type, long offset, int length, byte[] payload)
      throws IOException {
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
  public int request(int flags, int type, long offset, int length, byte[] payload)
      throws IOException {
    send(flags, type, offset, length, payload);
    assertThat(in.readInt()).isEqualTo(0x67446698);
    int error = in.readInt();
    in.skipNBytes(8);
    return error;
  }

  public int request(int type, long offset, int length) throws IOException {
    return request(0, type, offset, length, new byte[0]);
  }

  public byte[] read(long offset, int length) throws IOException {
    assertThat(request(READ, offset, length)).isZero();
    return in.readNBytes(length);
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
