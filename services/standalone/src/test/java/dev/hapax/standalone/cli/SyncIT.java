package dev.hapax.standalone.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.hapax.standalone.fixture.Relay;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Shell;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code sync}, {@code put} and {@code get} keep of a file, besides its bytes. */
@ExtendWith(SharedServer.class)
final class SyncIT {
  private static final String UP = "sync in hapax://files/p";
  private static final String DOWN = "sync hapax://files/p out";

  @TempDir Path home;
  private Tenant tenant;
  private Cli cli;
  private Shell shell;

  @BeforeEach
  void connect(Tenant newTenant) throws IOException {
    tenant = newTenant;
    cli = new Cli(home, tenant.server(), tenant.token());
    shell = new Shell(home);
    Files.createDirectory(home.resolve("in"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"gateway", "sealed", "client-encrypted"})
  void modesLinksFoldersNamesTimesAndHolesComeBack(String mode) throws Exception {
    shell.run(
        """
        cd in; mkdir empty private $'f\\xfcr'; chmod 700 private; chmod 1777 empty
        for name in private/key script $'m\\xfcller' $'m\\xf6ller' m%FCller $'f\\xfcr/\\xff' 'a\\b' ä old late
        do echo "$name" > "$name"; done
        chmod 600 private/key; chmod 755 script; chmod 555 $'f\\xfcr'
        ln -s private/ link; ln -s $'/no//wh\\xe8re' dangling
        touch -h -d '1958-03-02 10:00:00.25' old link private
        touch -d '2400-01-01 00:00:00.123456789' late
        printf x > disk; truncate -s 16M disk
        """);
    cli.withKey().run(0, "mb b --mode " + mode);
    cli.run(0, "sync in hapax://b");
    cli.run(0, "sync hapax://b out");
    assertMirrored();
    assertThat(kibibytesOf("out/disk")).isLessThan(64);

    shell.run("chmod 640 in/old; touch -d 1960-01-01 in/script");
    assertThat(cli.run(0, "sync in hapax://b --delete")).contains("0 copied, 13 unchanged");
    assertThat(cli.run(0, "sync hapax://b out --delete")).contains("0 copied, 13 unchanged");
    assertMirrored();
  }

  @Test
  void aFolderBecomesAFileAndTheReverse() throws Exception {
    shell.run("cd in; mkdir -p report/deep gone; echo 1 > report/deep/page; echo 2 > note");
    cli.run(0, UP);
    cli.run(0, DOWN);
    shell.run("cd in; rm -r report note gone; echo 3 > report; mkdir note; echo 4 > note/page");
    cli.run(0, UP + " --delete");
    cli.run(1, DOWN);
    assertThat(cli.errors()).contains("report is in the way", "--delete");
    assertThat(home.resolve("out/report/deep/page")).hasContent("1");
    cli.run(0, DOWN + " --delete");
    assertMirrored();
  }

  @Test
  void aFolderThatMovedBehindALinkKeepsItsBackup() throws Exception {
    shell.run("mkdir in/photos; echo 1 > in/photos/a");
    cli.run(0, UP);
    shell.run("mv in/photos elsewhere; ln -s ../elsewhere in/photos");
    cli.run(1, UP + " --delete");
    assertThat(cli.errors()).contains("link to a folder");
    assertThat(tenant.keys("")).contains("p/photos/a");
  }

  @Test
  void anUploadSaysWhenTheBucketHasTheNameAsAFolderToo() throws Exception {
    tenant.put("p/report/page", "1");
    shell.run("echo 2 > in/report");
    cli.run(1, UP);
    assertThat(cli.errors()).contains("also has report/", "--delete");
    assertThat(tenant.keys("")).containsExactly("p/report", "p/report/page");
  }

  @Test
  void anEmptyBucketEmptiesNoFolder() throws Exception {
    shell.run("mkdir out; echo kept > out/a");
    cli.run(3, "sync hapax://files out --delete");
    assertThat(home.resolve("out/a")).hasContent("kept");
  }

  @Test
  void noFileLandsInAFolderThatMayHaveBeenPrivate() throws Exception {
    tenant.put("p/private/", "", "X-Hapax-Meta-Hapax-Type", "door");
    tenant.put("p/private/a", "1");
    tenant.put("p/b", "2");
    cli.run(1, DOWN);
    assertThat(shell.run("stat -c %a out; find out -type f")).isEqualTo("700\nout/b\n");
  }

  @Test
  void whatIsInTheWayStaysIfItsReplacementCannotBeFetched() throws Exception {
    shell.run("mkdir -p out/report; echo kept > out/report/page");
    tenant.put("p/report", "x", "X-Hapax-Meta-Hapax-Type", "door");
    cli.run(1, DOWN + " --delete");
    assertThat(cli.errors()).contains("door");
    assertThat(shell.run("find out -type f")).isEqualTo("out/report/page\n");
  }

  @Test
  void anEditThatKeepsSizeAndTimeIsCopiedEachWay() throws Exception {
    shell.run("echo one > in/a; echo one > in/b; touch -d 2001-02-03 in/*");
    cli.run(0, UP);
    cli.run(0, DOWN);
    shell.run("echo two > in/a; echo bad > out/b; touch -d 2001-02-03 in/a out/b");
    assertThat(cli.run(0, UP)).contains("1 copied, 1 unchanged");
    assertThat(cli.run(0, DOWN)).contains("2 copied, 0 unchanged");
    assertMirrored();
  }

  @Test
  void aPrivateFileStaysPrivateByEveryRoute() throws Exception {
    shell.run(
        """
        printf x > in/key; truncate -s 16M in/key; chmod 600 in/key
        touch -d '1958-03-02 10:00:00.25' in/key; echo old > replaced; chmod 644 replaced
        """);
    cli.run(0, "put in/key files/put/");
    cli.run(0, UP);
    cli.run(0, "get files/put/key fresh");
    cli.run(0, "get files/p/key replaced");
    cli.run(0, "sync hapax://files/put out");
    cli.run(0, "cp files/put/key files/labelled --meta colour=red");
    cli.run(0, "get files/labelled labelled");
    for (String copy : List.of("fresh", "replaced", "out/key", "labelled")) {
      assertThat(shell.run("cmp in/key " + copy + "; stat -c '%a %y' " + copy))
          .startsWith("600 1958-03-02 10:00:00.25");
      assertThat(kibibytesOf(copy)).isLessThan(64);
    }
    cli.launcher.addAll(List.of("bash", "-c", "exec \"$@\" < in/key", "bash"));
    cli.run(0, "put - files/redirected");
    assertThat(tenant.head("redirected").header("x-hapax-meta-hapax-mode")).isEqualTo("0600");
  }

  @Test
  void aReplacedFileKeepsItsGroupSoThatNoOtherGainsItsRights() throws Exception {
    assumeTrue(shell.run("id -u").strip().equals("0"), "SKIPPED: only root can choose any group");
    shell.run("echo new > in/f; echo old > f; chmod 640 in/f f; chgrp 4242 f");

    cli.run(0, "put in/f files/f");
    cli.run(0, "get files/f f");

    assertThat(shell.run("cat f; stat -c '%a %g' f")).isEqualTo("new\n640 4242\n");
  }

  @Test
  void aSkippedFileIsNamedAndFailsTheRun() throws Exception {
    shell.run("mkfifo in/pipe; echo x > in/file");
    tenant.put("p/surplus", "x");
    assertThat(cli.run(1, UP + " --delete --json --quiet"))
        .contains("\"skipped\":1", "\"complete\":false");
    assertThat(cli.errors()).contains("skipped the special file pipe");
    assertThat(tenant.keys("")).containsExactly("p/file");
  }

  @Test
  void storedLinksLeadNoDownloadOutsideAndNoFileBecomesSetuid() throws Exception {
    shell.run("mkdir outside; echo kept > outside/file; chmod 700 outside");
    String before = describe("outside");
    putLink("p/folder", home.resolve("outside").toString());
    putLink("p/file", "../outside/file");
    tenant.put("p/program", "x", "X-Hapax-Meta-Hapax-Mode", "6755");
    cli.run(1, DOWN);
    assertThat(cli.errors()).contains("skipped the setuid or setgid bit of program");
    assertThat(shell.run("stat -c %a out/program; readlink out/file"))
        .isEqualTo("755\n../outside/file\n");

    tenant.delete("p/program");
    tenant.delete("p/folder");
    tenant.put("p/folder/", "", "X-Hapax-Meta-Hapax-Mode", "0777");
    tenant.put("p/folder/file", "new");
    tenant.put("p/file", "new");
    cli.run(1, DOWN);
    cli.run(0, DOWN + " --delete");
    assertThat(home.resolve("out/folder/file")).hasContent("new");
    assertThat(home.resolve("out/file")).hasContent("new");
    assertThat(home.resolve("outside/file")).hasContent("kept");
    assertThat(describe("outside")).isEqualTo(before);
    assertThat(shell.run("stat -c %a outside")).isEqualTo("700\n");
  }

  @Test
  void objectsWithOnlyATimeGetTheirModeWithoutBeingSentAgain() throws Exception {
    String content = "x".repeat(1 << 20);
    for (String name : List.of("same", "edited")) {
      tenant.put("p/" + name, content, "X-Hapax-Meta-Hapax-Mtime", "2001-02-03T00:00:00Z");
    }
    cli.run(0, DOWN);
    assertThat(shell.run("stat -c %a out/same")).isEqualTo("600\n");
    shell.run("cp -p out/same in; chmod 755 in/same");
    try (var relay = new Relay(tenant.server())) {
      cli.variables.put("HAPAX_URL", relay.url());
      assertThat(cli.run(0, UP)).contains("0 copied, 1 unchanged");
      assertThat(relay.bytesSent()).isLessThan(content.length() / 10);
      shell.run("tr x y < in/same > in/edited; touch -r in/same in/edited");
      assertThat(cli.run(0, UP)).contains("1 copied, 1 unchanged");
      cli.run(0, DOWN);
    }
    assertMirrored();
  }

  private void putLink(String key, String target) {
    tenant.put(key, target.getBytes(UTF_8), "X-Hapax-Meta-Hapax-Type", "symlink").expect(201);
  }

  private void assertMirrored() throws IOException {
    assertThat(describe("out")).isEqualTo(describe("in"));
    shell.run("diff -r --no-dereference in out");
  }

  private String describe(String folder) throws IOException {
    return shell.run(
        "find " + folder + " -mindepth 1 -printf '%P %y %m %T@ %l\\n' | LC_ALL=C sort | cat -v");
  }

  private int kibibytesOf(String file) throws IOException {
    return Integer.parseInt(shell.run("du -k " + file + " | cut -f1").strip());
  }
}
