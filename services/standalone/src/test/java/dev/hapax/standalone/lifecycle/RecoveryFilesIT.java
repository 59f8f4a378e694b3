package dev.hapax.standalone.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import dev.hapax.bridge.KeymgrClient;
import dev.hapax.standalone.files.RecoveryFiles;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The owner's key and the shares never stay in the data folder. */
@ExtendWith(SharedServer.class)
class RecoveryFilesIT {
  @TempDir Path home;

  @Test
  void theyAreOutsideTheDataForTheirOwnerOnlyAndTheGreetingSaysWhere(Server server)
      throws IOException {
    assertThat(server.data().resolve("recovery")).doesNotExist();
    assertThat(server.greeting()).contains("Back up " + server.recovery() + " and");
    assertThat(new Shell(home).run("cd " + server.recovery() + "; stat -c '%a %n' . *").lines())
        .containsExactly(
            "700 .", "600 owner.key", "600 share-1.key", "600 share-2.key", "600 share-3.key");
  }

  @Test
  void aPlaceInsideTheDataIsRefused() throws IOException {
    new Shell(home).run("mkdir data; ln -s data link");
    assertThat(new Server(home).refusedStart("--recovery-dir", home + "/link/a/b"))
        .hasLineCount(1)
        .contains("inside the data folder");
    assertThat(new Server(home).withVariable("XDG_DATA_HOME", home + "/data").refusedStart())
        .contains("inside the data folder", "--recovery-dir");
  }

  @Test
  void thoseInTheDataAreMovedOutAndNoneIsLostIfThatFails() throws IOException {
    var shell = new Shell(home);
    try (Server server = new Server(home).start("--shards", "1")) {
      server.stop();
      Path own = server.recovery();
      shell.run(
          "cp -a %1$s kept; mv %1$s data/recovery; mkdir data/recovery.unused-1; echo old > data/recovery.unused-1/owner.key"
              .formatted(own));

      assertThat(server.refusedStart("--recovery-dir", home + "/kept/owner.key/below"))
          .contains("cannot move the recovery shares", "None is lost");
      Files.writeString(Files.createDirectory(own).resolve("share-2.key"), "another's");
      assertThat(server.refusedStart()).contains("share-2.key exists, and differs");
      assertThat(own.resolve("share-2.key")).hasContent("another's");
      shell.run("diff -r kept data/recovery; rm " + own + "/share-2.key");

      assertThat(server.start().greeting()).contains("recovery to " + own, "Back up " + own);
      assertThat(shell.run("diff -r kept " + own + "; cat share/hapax/recovery/unused-*/owner.key"))
          .isEqualTo("old\n");
      assertThat(shell.run("ls data")).doesNotContain("recovery");
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void theyGoBesideTheDataIfTheHomeWouldVanishAndAreNeverMadeWhereTheyWould() throws IOException {
    Path inMemory = Path.of("/dev/shm", home.getFileName().toString());
    Path data = home.resolve("data");

    assertThat(RecoveryFiles.byDefault(inMemory, data).parent())
        .isEqualTo(home.resolve("data-recovery"));
    assertThatThrownBy(() ->
            new RecoveryFiles(inMemory, data, /* isChosen= */ false)
                .initialise(new KeymgrClient(_ -> fail("no root key is made"))))
        .hasMessageContaining("--recovery-dir");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void theOnlyCopyIsNotMovedToWhereItWouldVanish() throws IOException {
    Path share = Files.createDirectories(home.resolve("recovery")).resolve("share-1.key");
    Files.writeString(share, "the only copy");
    Path inMemory = Path.of("/dev/shm", home.getFileName().toString());
    List<String> said = new ArrayList<>();

    new RecoveryFiles(inMemory, home, /* isChosen= */ false)
        .moveOutOfData(new KeymgrClient(_ -> fail("nothing is moved")), said::add);

    assertThat(share).exists();
    assertThat(said).singleElement().asString().contains("--recovery-dir");
  }
}
