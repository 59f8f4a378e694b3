package dev.hapax.standalone.enclave;

import static dev.hapax.standalone.fixture.Content.MIB;
import static dev.hapax.standalone.fixture.Content.random;
import static dev.hapax.standalone.fixture.SdkSettings.read;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.hapax.sdk.BucketMode;
import dev.hapax.sdk.ClientSettings;
import dev.hapax.sdk.Content;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.HapaxException;
import dev.hapax.sdk.ObjectStream;
import dev.hapax.sdk.PutOptions;
import dev.hapax.standalone.fixture.Folders;
import dev.hapax.standalone.fixture.Modes;
import dev.hapax.standalone.fixture.SdkSettings;
import dev.hapax.standalone.fixture.Server;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** With the enclaves in processes of their own, the host is a process that can be searched. */
@EnabledOnOs(OS.LINUX)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class EnclaveProcessIT {
  @TempDir static Path home;
  private static Server server;

  @TempDir Path config;

  @BeforeAll
  static void start() throws IOException {
    server = new Server(home).start("--enclave", "process");
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @Test
  @Order(1)
  void theHostsMemoryAndDiskHoldNoPlaintextOfASealedUpload() throws IOException {
    String secret = "a secret that only the enclave may see";
    byte[] half = (secret + "\n").repeat(200_000).getBytes(UTF_8);
    List<Boolean> seenMidUpload = new ArrayList<>();
    Content searching = interrupted(half, () -> seenMidUpload.add(hostHolds(secret)));
    try (var hapax = new HapaxClient(SdkSettings.keyed(server.admin().newTenant(), config))) {
      hapax.createBucket("vault", BucketMode.SEALED);
      hapax.put("vault", "large", searching, PutOptions.NONE.withMetadata("note", secret));
      hapax.put(
          "vault",
          "tiny",
          Content.ofBytes(secret.getBytes(UTF_8)),
          PutOptions.NONE.withContentType(secret));
      assertThat(read(hapax, "vault", "large"))
          .hasSize(2 * half.length)
          .startsWith(secret.getBytes(UTF_8));
      assertThat(hapax.head("vault", "tiny").contentType()).isEqualTo(secret);
      assertThat(seenMidUpload).containsExactly(false);
      assertThat(hostHolds(secret)).isFalse();
      for (Path file : Folders.files(server.data())) {
        assertThat(contentOf(file).contains(secret)).as(file.toString()).isFalse();
      }

      // The search can find it: a gateway upload passes through the host.
      hapax.createBucket("open", BucketMode.GATEWAY);
      hapax.put("open", "large", Content.ofBytes(half), PutOptions.NONE);
      assertThat(hostHolds(secret)).isTrue();
    }
  }

  @ParameterizedTest
  @MethodSource(Modes.IN_TIME)
  @Order(2)
  void anUploadFailsCleanlyWhenTheEnclavesDieAndTheNextOneWorks(BucketMode mode) {
    byte[] old = random(1, MIB);
    byte[] half = random(2, 30 * MIB);
    ClientSettings settings = SdkSettings.keyed(server.admin().newTenant(), config);
    try (var once = new HapaxClient(settings);
        var patient = new HapaxClient(settings.with("HAPAX_RETRIES", "8"))) {
      once.createBucket("b", mode);
      once.put("b", "k", Content.ofBytes(old), PutOptions.NONE);
      assertThatThrownBy(() ->
              once.put(
                  "b", "k", interrupted(half, EnclaveProcessIT::killEnclaves), PutOptions.NONE))
          .isInstanceOfSatisfying(
              HapaxException.class,
              it -> assertThat(it.code()).isIn("unavailable", "no-such-handle"));
      assertThat(read(patient, "b", "k")).isEqualTo(old);
      patient.put("b", "k", Content.ofBytes(half), PutOptions.NONE);
      assertThat(Arrays.mismatch(read(patient, "b", "k"), half)).isEqualTo(-1);
    }
  }

  @ParameterizedTest
  @MethodSource(Modes.IN_TIME)
  @Order(3)
  void aDownloadResumesAfterTheEnclavesDie(BucketMode mode) throws IOException {
    byte[] bytes = dev.hapax.standalone.fixture.Content.repeating(random(3, MIB + 1), 80 * MIB);
    List<String> notices = new CopyOnWriteArrayList<>();
    ClientSettings settings =
        SdkSettings.keyed(server.admin().newTenant(), config).with("HAPAX_RETRIES", "8");
    try (var hapax = new HapaxClient(settings.withNotices(notices::add))) {
      hapax.createBucket("b", mode);
      hapax.put("b", "k", Content.ofBytes(bytes), PutOptions.NONE);
      try (ObjectStream object = hapax.get("b", "k")) {
        byte[] got = new byte[bytes.length];
        object.readNBytes(got, 0, MIB);
        notices.clear();
        killEnclaves();
        object.readNBytes(got, MIB, got.length - MIB);
        assertThat(Arrays.mismatch(got, bytes)).isEqualTo(-1);
        assertThat(notices).anyMatch(notice -> notice.startsWith("Trying again"));
      }
    }
  }

  @Test
  @Order(4)
  void theEnclavesEndWithTheirHost() {
    List<ProcessHandle> enclaves = enclaves();
    server.kill();
    // An orphan may stay a zombie where nothing reaps it; a zombie has no command line.
    await()
        .atMost(Server.PATIENCE)
        .until(() -> enclaves.stream().allMatch(it -> it.info().command().isEmpty()));
    assertThat(enclaves).hasSize(3);
  }

  @Test
  @Order(5)
  void askingForSgxWhereThereIsNoneIsAnError() throws IOException {
    Assumptions.assumeFalse(Files.exists(Path.of("/dev/sgx_enclave")), "this machine has SGX");
    assertThat(server.refusedStart("--enclave", "gramine-sgx"))
        .hasLineCount(1)
        .contains("needs SGX");
  }

  private static List<ProcessHandle> enclaves() {
    return await()
        .atMost(Server.PATIENCE)
        .until(() -> server.process().children().toList(), all -> all.size() == 3);
  }

  private static void killEnclaves() {
    enclaves().forEach(ProcessHandle::destroyForcibly);
  }

  /** The bytes twice, with the action between them. */
  private static Content interrupted(byte[] half, Runnable action) {
    InputStream second =
        new ByteArrayInputStream(half) {
          @Override
          public synchronized int read(byte[] buffer, int offset, int length) {
            if (pos == 0) {
              action.run();
            }
            return super.read(buffer, offset, length);
          }
        };
    return Content.ofStream(new SequenceInputStream(new ByteArrayInputStream(half), second));
  }

  private static boolean hostHolds(String text) {
    try {
      return ProcessMemory.holds(server.process(), text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String contentOf(Path file) throws IOException {
    try {
      return Files.readString(file, ISO_8859_1);
    } catch (NoSuchFileException deletedMeanwhile) {
      return "";
    }
  }
}
