package dev.hapax.bridge.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Lane;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.Launch;
import dev.hapax.protocol.calls.None;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.Role;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** What needs no working enclave. Standalone's tests run a real one in a process. */
@EnabledOnOs(OS.LINUX)
class ProcessEnclaveTest {
  @TempDir Path folder;

  @Test
  void aProcessThatEndsAtOnceIsReportedWithItsStatusAndLastLine() {
    try (ProcessEnclave enclave = start("echo first; echo no such image; exit 3")) {
      String report =
          "the keymgr enclave did not start: it ended with status 3, saying: no such image";

      assertThatThrownBy(enclave::awaitStart).hasMessage(report);
      assertThatThrownBy(() -> Calls.DESCRIBE.invoke(enclave, None.getDefaultInstance()))
          .hasMessage(report)
          .isInstanceOfSatisfying(
              Refusal.class, it -> assertThat(it.reason()).isEqualTo(Reason.UNAVAILABLE));
    }
  }

  @Test
  void aCallThatDoesNotFitALaneIsRefused() {
    try (ProcessEnclave enclave = start("exit")) {
      // The start has then removed its shared memory, which would otherwise outlive this JVM.
      assertThatThrownBy(enclave::awaitStart).isInstanceOf(Refusal.class);

      assertThatThrownBy(() -> Calls.DESCRIBE.send(enclave, new byte[Lane.MAX_MESSAGE_BYTES + 1]))
          .isInstanceOfSatisfying(
              Refusal.class, it -> assertThat(it.reason()).isEqualTo(Reason.TOO_LARGE));
    }
  }

  @Test
  void sharedMemoryIsItsOwnersOnlyAndOutlivesItsName() throws IOException {
    var shared = new SharedMemory(4096);
    Path file = Path.of("/dev/shm", shared.name());
    try (shared) {
      shared.bytes().put(7, (byte) 42);

      assertThat(Files.readAllBytes(file)[7]).isEqualTo((byte) 42);
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
          .isEqualTo("rw-------");
    }
    assertThat(file).doesNotExist();
    assertThat(shared.bytes().get(7)).isEqualTo((byte) 42);
  }

  private ProcessEnclave start(String script) {
    return new ProcessEnclave(
        new EnclaveCommand(List.of("sh", "-c", script), folder),
        Launch.newBuilder().setRole(Role.KEYMGR).build());
  }
}
