package dev.hapax.standalone.mount;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.hapax.standalone.cli.Cli;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Shell;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A mount leaks nothing to the storage or the operator unless it is told to. */
@ExtendWith(SharedServer.class)
class MountDefaultsIT {
  @TempDir Path home;
  private Cli cli;
  private Shell shell;

  @BeforeEach
  void makeProfile(Tenant tenant) throws IOException {
    assumeTrue(Files.isWritable(Path.of("/dev/fuse")), "SKIPPED: a mount needs /dev/fuse");
    cli = new Cli(home, tenant.server(), tenant.token());
    cli.variables.put("XDG_STATE_HOME", home.resolve("state").toString());
    shell = new Shell(home);
    cli.withKey();
  }

  @Test
  void aNewFolderHidesItsNames() throws Exception {
    try (Mounted _ = Mounted.on(cli, shell, "back", "")) {
      shell.run("touch mnt/merger-plan");
    }
    assertThat(shell.run("ls back")).hasLineCount(1).doesNotContain("merger");
    cli.run(2, "mount back mnt --plain-names");
    assertThat(cli.errors()).contains("set up with encrypted names");
    cli.run(2, "mount back mnt --plain-names --encrypt-names");
    assertThat(cli.errors()).contains("exclude each other");
  }

  @Test
  void itsInnerKeyIsTheProfilesAndNeedsNoServer() throws Exception {
    cli.variables.remove("HAPAX_TOKEN");
    Mounted.on(cli, shell, "back", "").close();
    Mounted.on(cli, shell, "back", "--inner-key profile").close();
  }

  @Test
  void aFolderKeepsTheSettingsThatItWasMadeWith() throws Exception {
    Mounted.on(cli, shell, "back", "--plain-names --inner-key tenant").close();
    try (Mounted _ = Mounted.on(cli, shell, "back", "")) {
      shell.run("touch mnt/shown");
    }
    assertThat(home.resolve("back/shown")).exists();
    cli.run(2, "mount back mnt --inner-key profile");
    assertThat(cli.errors()).contains("another inner key");
  }

  @Test
  void aDaemonReturnsOnceItIsMountedOrFailsAsTheMountDid() throws Exception {
    shell.run("mkdir back mnt second");
    JsonNode started = JsonMapper.shared().readTree(cli.run(0, "mount back mnt --daemon --json"));
    long pid = started.required("pid").longValue();
    try {
      shell.run("mountpoint mnt; echo words > mnt/file");
      assertThat(shell.run("ps -o sid= -p " + pid).strip()).as("its session").isEqualTo("" + pid);
      cli.run(4, "mount back second --daemon");
      assertThat(cli.errors()).hasLineCount(1).startsWith("hapax: the backing folder is mounted");
      shell.run("touch back/foreign; ls mnt; rm back/foreign");
      Path log = Path.of(started.required("log").stringValue());
      assertThat(log).startsWith(home).content().contains("foreign in / is not shown");
      assertThat(shell.run("stat -c %a " + log)).isEqualTo("600\n");
    } finally {
      shell.run("fusermount3 -uz mnt");
      await().atMost(Server.PATIENCE).until(() -> !Files.exists(Path.of("/proc/" + pid + "/exe")));
    }
    assertThat(home.resolve("mnt")).isEmptyDirectory();
    cli.run(0, "mount decrypt back out");
    assertThat(home.resolve("out/file")).hasContent("words");
    cli.run(7, "mount back mnt --daemon --outer-key profile:1");
    assertThat(cli.errors()).contains("under the outer key");
  }
}
