package dev.hapax.enclave.launch;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.Platform;
import dev.hapax.attestation.SimulatedPlatform;
import dev.hapax.attestation.VerifierSettings;
import dev.hapax.attestation.sgx.SgxPlatform;
import dev.hapax.crypto.Key;
import dev.hapax.enclave.EnclaveImage;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Enclave;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Lane;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.Rendezvous;
import dev.hapax.protocol.calls.Launch;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Semaphore;

/** An enclave as a process. It connects to its host, and answers calls until the host is gone. */
public final class EnclaveMain {
  /** Gramine's manifest fixes the environment, so only a plain process can be given this. */
  private static final String ATTESTATION_FOLDER = "HAPAX_ATTESTATION_FOLDER";

  /** Bounds the requests being served, so that the host cannot fill the heap with them. */
  private static final Semaphore REQUEST_BYTES = new Semaphore(2 * Lane.MAX_MESSAGE_BYTES, true);

  private EnclaveMain() {}

  public static void main(String[] arguments) throws IOException {
    List<Lane> lanes =
        connect(Rendezvous.parse(System.getenv().getOrDefault(Rendezvous.VARIABLE, "")));
    Lane first = lanes.getFirst();
    Enclave enclave;
    try {
      Launch launch = Format.LAUNCH.decode(first.receive(), Launch.parser());
      enclave = EnclaveImage.start(launch.getRole(), platform(launch));
    } catch (Refusal refusal) {
      first.send(refusal.encode());
      return;
    }
    first.send(Format.LAUNCH.encode(Launch.getDefaultInstance()));
    lanes.forEach(lane -> new Thread(() -> serve(lane, enclave)).start());
  }

  /** In SGX the host's settings are ignored, so it cannot make a real enclave a simulated one. */
  private static Platform platform(Launch launch) {
    String standIn = System.getenv(ATTESTATION_FOLDER);
    // The real files belong to one process, so a stand-in has a folder for each role.
    Path folder =
        standIn == null
            ? Path.of("/dev/attestation")
            : Path.of(standIn, launch.getRole().name().toLowerCase(Locale.ROOT));
    return SgxPlatform.isPresent(folder)
        ? new SgxPlatform(folder, VerifierSettings.read(System.getenv(), false))
        : new SimulatedPlatform(
            launch.getSimulatedMeasurement(), Key.of(launch.getSimulatedSealingKey()));
  }

  private static List<Lane> connect(Rendezvous host) throws IOException {
    ByteBuffer shared;
    try (FileChannel file =
        FileChannel.open(
            Path.of("/dev/shm", host.sharedMemory()),
            StandardOpenOption.READ,
            StandardOpenOption.WRITE)) {
      shared = file.map(FileChannel.MapMode.READ_WRITE, 0, (long) host.lanes() * Lane.SHARED_BYTES);
    }
    List<Lane> lanes = new ArrayList<>();
    for (int number = 0; number < host.lanes(); number++) {
      var socket = new Socket(InetAddress.ofLiteral("127.0.0.1"), host.port());
      socket.setTcpNoDelay(true);
      host.token()
          .concat(ByteString.copyFrom(new byte[] {(byte) number}))
          .writeTo(socket.getOutputStream());
      lanes.add(new Lane(socket.getInputStream(), socket.getOutputStream(), shared, number));
    }
    return lanes;
  }

  private static void serve(Lane lane, Enclave enclave) {
    try {
      // Only a feed's array may be reused, and feeds bring nearly all of the bytes.
      byte[] lastFeed = new byte[0];
      while (true) {
        int length = lane.nextLength();
        REQUEST_BYTES.acquireUninterruptibly(length);
        byte[] request = lane.receive(lastFeed.length == length ? lastFeed : new byte[length]);
        boolean isReusable = Calls.FEED.isCallOf(request) && length <= Lane.SHARED_BYTES;
        lastFeed = isReusable ? request : new byte[0];
        lane.send(enclave.call(request));
        REQUEST_BYTES.release(length);
      }
    } catch (IOException hostGone) {
      Runtime.getRuntime().halt(0);
    } finally {
      // An Error may have left a table half changed. The host starts a fresh enclave.
      Runtime.getRuntime().halt(1);
    }
  }
}
