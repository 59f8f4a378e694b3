package dev.hapax.bridge.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Lane;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Rendezvous;
import dev.hapax.protocol.calls.Launch;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingDeque;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One run of an enclave process, and the lanes to it. */
final class EnclaveProcess implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(EnclaveProcess.class);

  /** Loading and measuring an SGX enclave can take minutes. */
  private static final Duration START_TIMEOUT = Duration.ofMinutes(10);

  /** No call does I/O or more than a moment's work, so a call that takes this long is stuck. */
  private static final Duration CALL_TIMEOUT = Duration.ofSeconds(60);

  private final Process process;
  private final Thread outputReader;
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();

  /** The lane that was used last goes first, since its memory is still in the processor's cache. */
  private final BlockingDeque<Lane> idle = new LinkedBlockingDeque<>();

  private volatile String lastOutput = "";

  EnclaveProcess(EnclaveCommand command, Launch launch, int lanes) throws IOException {
    try (var listener = new ServerSocket(0, lanes, InetAddress.ofLiteral("127.0.0.1"));
        var shared = new SharedMemory(lanes * Lane.SHARED_BYTES)) {
      var rendezvous =
          new Rendezvous(listener.getLocalPort(), lanes, Bytes.randomId(), shared.name());
      process = command.start(rendezvous);
      outputReader = Thread.ofPlatform().daemon().name("enclave-output").start(this::logOutput);
      try {
        List<Lane> connected = accept(listener, rendezvous, shared.bytes());
        connected.getFirst().send(Format.LAUNCH.encode(launch));
        Format.LAUNCH.decodeReply(connected.getFirst().receive(), Launch.parser());
        idle.addAll(connected);
      } catch (IOException | RuntimeException e) {
        close();
        throw e;
      }
    }
  }

  CompletableFuture<Process> onExit() {
    return process.onExit();
  }

  byte[] call(byte[] request, byte[] spare) throws IOException, InterruptedException {
    Lane lane = idle.take();
    try {
      lane.send(request);
      int length = lane.nextLength();
      return lane.receive(spare.length == length ? spare : new byte[length]);
    } catch (IOException e) {
      // The lane is out of step for good. Closing all lanes makes the waiting calls fail at once.
      close();
      throw e;
    } finally {
      idle.addFirst(lane);
    }
  }

  private List<Lane> accept(ServerSocket listener, Rendezvous rendezvous, ByteBuffer shared)
      throws IOException {
    Map<Integer, Lane> lanes = new TreeMap<>();
    listener.setSoTimeout(100);
    long deadline = System.nanoTime() + START_TIMEOUT.toNanos();
    while (lanes.size() < rendezvous.lanes()) {
      if (!process.isAlive() || System.nanoTime() - deadline > 0) {
        throw new IOException(process.isAlive() ? "it did not connect in time" : exitReport());
      }
      try {
        Socket socket = listener.accept();
        sockets.add(socket);
        socket.setTcpNoDelay(true);
        socket.setSoTimeout((int) CALL_TIMEOUT.toMillis());
        // Any user of this machine can reach the port, but only the enclave has the token.
        ByteString hello = Bytes.wrap(socket.getInputStream().readNBytes(Limits.ID_BYTES + 1));
        if (hello.size() > Limits.ID_BYTES
            && Bytes.sameSecret(hello.substring(0, Limits.ID_BYTES), rendezvous.token())) {
          int number = hello.byteAt(Limits.ID_BYTES);
          lanes.put(
              number, new Lane(socket.getInputStream(), socket.getOutputStream(), shared, number));
        } else {
          sockets.remove(socket);
          socket.close();
        }
      } catch (SocketTimeoutException notYet) {
        // The loop checks again whether the process is alive.
      }
    }
    return List.copyOf(lanes.values());
  }

  private String exitReport() {
    try {
      outputReader.join(1000);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return "it ended with status "
        + process.exitValue()
        + (lastOutput.isEmpty() ? "" : ", saying: " + lastOutput);
  }

  private void logOutput() {
    try (var output = process.inputReader(UTF_8)) {
      for (String line = output.readLine(); line != null; line = output.readLine()) {
        if (!line.isBlank() && !line.startsWith("\t")) {
          lastOutput = line;
        }
        LOG.info("{}", line);
      }
    } catch (IOException e) {
      LOG.debug("The enclave's output ended", e);
    }
  }

  @Override
  public void close() {
    // Process.destroy would close the output before its last lines are read, so the handle is used.
    process.toHandle().destroyForcibly();
    for (Socket socket : sockets) {
      try {
        socket.close();
      } catch (IOException e) {
        LOG.debug("A lane did not close", e);
      }
    }
  }
}
