package dev.hapax.standalone.backup;

import static dev.hapax.standalone.backup.Machine.BUCKET;
import static dev.hapax.standalone.fixture.Content.KIB;
import static dev.hapax.standalone.fixture.Content.MIB;
import static dev.hapax.standalone.fixture.Content.random;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.hapax.sdk.BackupOptions;
import dev.hapax.sdk.SnapshotInfo;
import dev.hapax.standalone.cli.Cli;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Shell;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** {@code hapax backup}, as a user types it. */
@ExtendWith(SharedServer.class)
@EnabledOnOs(OS.LINUX)
class BackupCommandsIT {
  @TempDir Path home;
  private Machine machine;
  private Cli cli;
  private Shell shell;

  @BeforeEach
  void start(Server server, Tenant tenant) throws IOException {
    machine = Machine.withBucket(tenant, home);
    shell = machine.shell;
    cli = new Cli(home, server, tenant.token());
  }

  @AfterEach
  void stop() throws IOException {
    machine.close();
    machine.removeTrees();
  }

  @Test
  void snapshotsAreListedSearchedComparedAndRestored() throws Exception {
    shell.run(
        "mkdir -p src/dev; seq 999 > src/dev/kept; echo 1 > src/edited; echo 1 > src/gone; echo 1 > src/mode; echo 1 > src/x.tmp; echo odd > src/$'m\\xfcller'");
    Files.write(
        home.resolve("excludes"),
        "# as Notepad saves it\r\n*.tmp \r\n\r\n/dev\r\n".getBytes(StandardCharsets.UTF_16));
    assertThat(cli.run(0, "backup create vault src --dry-run"))
        .contains("src/x.tmp\n", "would make a snapshot of 6 files");
    assertThat(machine.objects("")).isEmpty();
    String first =
        cli.field(
            "id",
            "backup create vault src --exclude-file excludes --tag nightly --time 2020-01-02T03:04:05Z");
    shell.run("echo 2 > src/edited; rm src/gone; chmod 600 src/mode");
    cli.run(0, "backup create vault src");

    assertThat(cli.run(0, "backup list vault --json").lines())
        .hasSize(2)
        .first()
        .asString()
        .startsWith("{\"id\":\"" + first + "\",\"time\":\"2020-01-02T03:04:05Z\"");
    assertThat(cli.run(0, "backup diff vault " + first.substring(0, 8) + " latest"))
        .isEqualTo("M src/edited\n- src/gone\nm src/mode\n+ src/x.tmp\n");
    assertThat(cli.run(0, "backup ls vault latest src --json"))
        .contains(
            "\"path\":\"src/m\\\\xfcller\"", "\"pathBase64\":\"c3JjL238bGxlcg==\"", "src/dev/kept");
    assertThat(cli.run(0, "backup find vault gone"))
        .startsWith(first.substring(0, 8))
        .hasLineCount(1);
    assertThat(cli.run(0, "backup dump vault latest src/m\\xfcller")).isEqualTo("odd\n");
    cli.run(0, "backup restore vault latest old --tag nightly --include src/edited");
    assertThat(shell.run("find old -type f; cat old/src/edited")).isEqualTo("old/src/edited\n1\n");

    cli.run(2, "backup forget vault");
    assertThat(cli.run(0, "backup forget vault --keep-within 6m --dry-run"))
        .contains("forget  " + first.substring(0, 8), "(within)", "would forget 1 snapshot");
    cli.run(0, "backup forget vault --keep-daily 1");
    cli.run(3, "backup restore vault " + first + " old");
    assertThat(cli.run(0, "backup verify vault --sample 5%"))
        .startsWith("found no damage in 1 snapshot; read ");

    machine.client.delete(BUCKET, machine.objects("snapshots/").getFirst().key());
    cli.run(5, "backup list vault");
    assertThat(cli.run(0, "backup accept vault")).contains("these snapshots are lost");
  }

  @Test
  void aCommandsOutputIsStoredOnlyIfItSucceeds() throws Exception {
    shell.run("echo 'seq 200000; echo trouble >&2; exit $1' > dump.sh");

    // The child writes to the stderr of the client's process.
    cli.pipe(1, new byte[0], "backup create vault --from-command db/dump.sql -- sh dump.sh 3");
    assertThat(cli.errors()).contains("trouble", "sh exited with 3, so no snapshot was made");
    cli.run(2, "backup create vault --from-command dump.sql pg_dump -h db");
    assertThat(cli.errors()).contains("put -- before the command");
    assertThat(machine.list()).isEmpty();

    cli.run(0, "backup create vault --from-command db/dump.sql -- sh dump.sh 0");
    assertThat(cli.run(0, "backup dump vault latest db/dump.sql --path /db/dump.sql"))
        .isEqualTo(shell.run("seq 200000"));
  }

  @Test
  void whatCannotBeReadIsNamedAndHasItsOwnExitCode() throws Exception {
    shell.run(
        "mkdir -p src/closed; touch src/closed/inner src/open src/secret; chmod 0 src/closed src/secret");
    dropRootsPowers();

    assertThat(cli.run(8, "backup create vault src --json"))
        .contains("{\"path\":\"src/secret\",\"problem\":\"Permission denied\"}", "\"problems\":2");
    assertThat(cli.errors())
        .contains("src/closed: Permission denied", "src/secret: Permission denied");
    assertThat(machine.paths(machine.list().getFirst()))
        .containsExactly("src", "src/closed", "src/open");
  }

  @Test
  void readOnlyFilesAndFoldersAreRestoredTwiceWithoutRootsPowers() throws Exception {
    machine.makeAwkward("src");
    shell.run("rm -f src/theirs src/device src/link");
    machine.backUp();
    dropRootsPowers();

    cli.run(0, "backup restore vault latest restored-1");
    cli.run(0, "backup restore vault latest restored-1");
    shell.run("touch -r src restored-1");
    assertThat(machine.describe(home.resolve("restored-1"))).isEqualTo(machine.describeSource());
  }

  @Test
  void oneFileSystemLeavesAMountPointEmpty() throws Exception {
    assumeTrue(
        shell.run("unshare -rm true || echo none").isEmpty(),
        "SKIPPED: it needs a mount namespace");
    shell.run("mkdir -p src/disk; touch src/own");
    cli.launcher.addAll(
        List.of(
            "unshare",
            "-rm",
            "sh",
            "-c",
            "mount -t tmpfs none src/disk && touch src/disk/other && exec \"$@\"",
            "sh"));

    cli.run(0, "backup create vault src -x");
    cli.run(0, "backup create vault src");
    assertThat(machine.list().stream().map(machine::paths))
        .containsExactly(
            List.of("src", "src/disk", "src/own"),
            List.of("src", "src/disk", "src/disk/other", "src/own"));
  }

  @Test
  void theMountShowsEverySnapshotReadOnly() throws Exception {
    assumeTrue(Files.isWritable(Path.of("/dev/fuse")), "SKIPPED: a mount needs /dev/fuse");
    machine.makeAwkward("src");
    shell.run("mkdir mnt; rm -r src/twin src/many/twin src/sparse");
    String before = machine.describeSource();
    SnapshotInfo first =
        machine
            .backUp(BackupOptions.NONE.withTime(Instant.parse("2020-01-02T03:04:05Z")))
            .snapshot();
    machine.write("new", random(1, 3 * MIB));
    machine.backUp();

    try (Cli.Service mount = cli.serve("backup mount vault mnt")) {
      try {
        assertThat(
                machine.describe(
                    home.resolve("mnt/2020-01-02T03:04:05Z-" + first.id().substring(0, 8))))
            .isEqualTo(before);
        shell.run(
            "cmp src/new mnt/latest/new; cmp <(tail -c 1000 src/new) <(tail -c 1000 mnt/latest/new)");
        assertThat(shell.run("ls mnt")).hasLineCount(3);
        assertThat(shell.fail("touch mnt/latest/x")).contains("Read-only file system");
        assertThat(mount.stop()).isZero();
        assertThat(home.resolve("mnt")).isEmptyDirectory();
      } finally {
        shell.run("fusermount3 -uz mnt || true");
      }
    }
  }

  @Test
  void syncLeavesABucketsBackupsAlone() throws Exception {
    machine.write("file", random(1, KIB));
    SnapshotInfo snapshot = machine.backUp().snapshot();

    cli.run(0, "sync src hapax://vault --delete");
    assertThat(machine.describe(machine.restore(snapshot))).isEqualTo(machine.describeSource());
  }

  private void dropRootsPowers() throws IOException {
    if (shell.run("id -u").equals("0\n")) {
      cli.launcher.addAll(List.of("setpriv", "--bounding-set=-dac_override,-dac_read_search"));
    }
  }
}
