package dev.hapax.standalone.enclave;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.dcap.TestCa;
import dev.hapax.protocol.Bytes;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;

/**
 * An enclave jar, and beside it a stand-in for each role's {@code /dev/attestation}. As there, a
 * quote is made when its file is read, over the report data last written: the file is a named pipe.
 */
final class StandInSgx {
  static final String FOLDER = "attestation";
  private static final List<String> ROLES = List.of("keymgr", "dedup", "ingest", "prover");

  private final Path folder;
  private final TestCa ca;
  private final ByteString measurement = Bytes.random(32);
  private volatile boolean debug;

  StandInSgx(Path folder, TestCa ca) throws IOException {
    this.folder = Files.createDirectories(folder);
    this.ca = ca;
    Files.copy(Path.of("target/lib/hapax-enclave-image.jar"), Path.of(jar()));
    for (String role : ROLES) {
      Path device = Files.createDirectories(device(role).resolve("keys")).getParent();
      Files.writeString(device.resolve("attestation_type"), "dcap");
      Files.write(device.resolve("my_target_info"), new byte[512]);
      Files.write(device.resolve("target_info"), new byte[512]);
      Files.write(device.resolve("user_report_data"), new byte[64]);
      Files.write(
          device.resolve("report"), ca.quote().mrEnclave(measurement).localReport().toByteArray());
      newPipe(device);
      Thread.ofPlatform().daemon().start(() -> serveQuotes(device));
    }
    updateMicrocode();
  }

  String jar() {
    return folder.resolve("enclave.jar").toString();
  }

  String measurement() {
    return Bytes.hex(measurement);
  }

  /** Which changes the sealing key. */
  void updateMicrocode() throws IOException {
    byte[] key = Bytes.random(16).toByteArray();
    for (String role : ROLES) {
      Files.write(device(role).resolve("keys/_sgx_mrenclave"), key);
    }
  }

  void setDebug(boolean on) {
    debug = on;
  }

  private Path device(String role) {
    return folder.resolve(FOLDER).resolve(role);
  }

  private void serveQuotes(Path device) {
    while (Files.exists(device)) {
      // Opening waits for a reader. It gets a pipe of its own, so that it sees one quote and the
      // end.
      try (OutputStream pipe =
          Files.newOutputStream(device.resolve("quote"), StandardOpenOption.WRITE)) {
        newPipe(device);
        ByteString reportData = Bytes.wrap(Files.readAllBytes(device.resolve("user_report_data")));
        ca.quote().mrEnclave(measurement).debug(debug).reportData(reportData).sign().writeTo(pipe);
      } catch (IOException readerKilled) {
        // The next reader is served all the same.
      }
    }
  }

  private static void newPipe(Path device) throws IOException {
    Path fresh = device.resolve("next-quote");
    if (new ProcessBuilder("mkfifo", fresh.toString()).start().onExit().join().exitValue() != 0) {
      throw new IOException("mkfifo failed");
    }
    Files.move(fresh, device.resolve("quote"), StandardCopyOption.ATOMIC_MOVE);
  }
}
