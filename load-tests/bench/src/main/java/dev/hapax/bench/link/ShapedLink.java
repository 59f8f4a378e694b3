package dev.hapax.bench.link;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** A loopback port in front of another. All its connections share one rate in each direction. */
public final class ShapedLink implements AutoCloseable {
  private static final int BUFFER_BYTES = 32 * 1024;

  /** A sleep overshoots, so the line may make up for this much. */
  private static final long CATCH_UP_NANOS = 2_000_000;

  private final ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
  private final int targetPort;
  private final Line up;
  private final Line down;

  public ShapedLink(int targetPort, long bitsPerSecond) throws IOException {
    this.targetPort = targetPort;
    up = new Line(bitsPerSecond);
    down = new Line(bitsPerSecond);
    Thread.ofPlatform().daemon().start(this::accept);
  }

  public URI url() {
    return URI.create("http://127.0.0.1:" + listener.getLocalPort());
  }

  /** From the clients. */
  public long bytesSent() {
    return up.bytes.get();
  }

  /** Keeps that count in the file, until the process is ended. */
  public void reportTo(Path file) throws IOException, InterruptedException {
    Path draft = file.resolveSibling(file.getFileName() + ".new");
    while (true) {
      Files.move(
          Files.writeString(draft, bytesSent() + "\n"), file, StandardCopyOption.ATOMIC_MOVE);
      Thread.sleep(100);
    }
  }

  private void accept() {
    while (!listener.isClosed()) {
      try {
        Socket client = listener.accept();
        var server = new Socket(InetAddress.getLoopbackAddress(), targetPort);
        Thread.ofPlatform().daemon().start(() -> up.carry(client, server));
        Thread.ofPlatform().daemon().start(() -> down.carry(server, client));
      } catch (IOException e) {
        // The link has been closed, or the client will say that it could not connect.
      }
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }

  private static final class Line {
    private final AtomicLong bytes = new AtomicLong();
    private final AtomicLong freeAt = new AtomicLong(System.nanoTime());
    private final double nanosPerByte;

    Line(long bitsPerSecond) {
      nanosPerByte = 8e9 / bitsPerSecond;
    }

    void carry(Socket from, Socket to) {
      byte[] buffer = new byte[BUFFER_BYTES];
      try (from;
          to) {
        to.setTcpNoDelay(true);
        for (int length; (length = from.getInputStream().read(buffer)) >= 0; ) {
          long earliest = System.nanoTime() - CATCH_UP_NANOS;
          long arrival =
              freeAt.accumulateAndGet(
                  (long) (length * nanosPerByte),
                  (free, takes) -> Math.max(free, earliest) + takes);
          LockSupport.parkNanos(arrival - System.nanoTime());
          bytes.addAndGet(length);
          to.getOutputStream().write(buffer, 0, length);
        }
      } catch (IOException e) {
        // One end has gone, and now both have.
      }
    }
  }
}
