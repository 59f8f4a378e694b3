package dev.hapax.standalone.s3;

import static dev.hapax.standalone.fixture.Content.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hapax.standalone.cli.Cli;
import dev.hapax.standalone.fixture.Content;
import dev.hapax.standalone.fixture.Folders;
import dev.hapax.standalone.fixture.S3;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.SharedServer;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The real aws CLI, rclone, s3cmd and restic, with their default settings. */
@ExtendWith(SharedServer.class)
class ToolsIT {
  /** Above the 8 MiB at which the aws CLI goes to parts, and the 15 MiB of s3cmd. */
  private static final byte[] LARGE = Content.random(1, 16 * MIB);

  @TempDir Path home;

  @BeforeEach
  void makeTree() throws IOException {
    Files.createDirectories(home.resolve("tree/sub"));
    Files.write(home.resolve("tree/large"), LARGE);
    Files.writeString(home.resolve("tree/sub/a b+c%&.txt"), "hello");
    Files.writeString(home.resolve("tree/empty"), "");
  }

  @Test
  void awsSyncsAndCopiesInParts(S3 s3) throws Exception {
    Tools tools = toolsFor(s3);
    s3.put("tree/stale", "x");

    tools.run("aws s3 sync tree s3://files/tree --delete");
    tools.run("aws s3 cp s3://files/tree/large s3://files/copy");
    tools.run("aws s3 sync s3://files/tree back");

    assertThat(s3.sdk().headObject(it -> it.bucket(S3.BUCKET).key("copy")).eTag()).endsWith("-2\"");
    s3.assertHolds("copy", LARGE);
    assertSameTree("back");
  }

  @Test
  void rcloneChecksByMd5(S3 s3) throws Exception {
    Tools tools = toolsFor(s3);

    tools.run("rclone sync tree hapax:synced/tree");

    assertThat(tools.run("rclone check tree hapax:synced/tree"))
        .contains("0 differences found", "3 matching files")
        .doesNotContain("could not be checked");
    tools.run("rclone purge hapax:synced");
    assertThat(s3.sdk().listBuckets().buckets()).hasSize(1);
  }

  @Test
  void s3cmdSyncsBothWays(S3 s3) throws Exception {
    Tools tools = toolsFor(s3);

    assertThat(tools.run("s3cmd sync tree/ s3://files/tree/")).doesNotContain("WARNING");
    tools.run("s3cmd cp s3://files/tree/empty s3://files/copy");
    assertThat(tools.run("s3cmd sync s3://files/tree/ back/")).doesNotContain("WARNING");

    assertSameTree("back");
  }

  @Test
  void resticBacksUpChecksAndRestores(S3 s3) throws Exception {
    Tools tools = toolsFor(s3);

    tools.run("restic init");
    tools.run("restic backup tree");
    assertThat(tools.run("restic check --read-data")).contains("no errors were found");
    tools.run("restic restore latest --target back");

    assertSameTree("back/tree");
  }

  @Test
  void theProxyGivesThemSealedBuckets(S3 s3) throws Exception {
    Cli cli = new Cli(home, s3.rest().server(), s3.rest().token()).withKey();
    Path file = home.resolve("config/hapax/default/proxy.env");
    Process proxy = cli.start("proxy --port 0", "proxy");
    try {
      await().atMost(Server.PATIENCE).until(() -> Files.exists(file) || !proxy.isAlive());
      List<String> values =
          Files.readAllLines(file).stream().map(it -> it.split("=", 2)[1]).toList();
      var tools = new Tools(home, URI.create(values.get(0)), values.get(1), values.get(2));

      tools.run("rclone copy tree hapax:vault --s3-upload-cutoff 8M");
      tools.run("aws s3 cp tree/large s3://vault/second --cache-control no-store");
      tools.run("rclone deletefile hapax:vault/large");
      tools.run("rclone moveto hapax:vault/second hapax:vault/large");
      assertThat(
              tools.run(
                  false,
                  "aws s3api put-object --bucket vault --key empty --body tree/large --content-md5 "
                      + S3.hash("MD5", new byte[1])))
          .contains("BadDigest");
      tools.run("rclone copy hapax:vault back");

      assertSameTree("back");
      assertThat(tools.run("rclone lsf hapax:")).contains("vault/").doesNotContain("files");
    } finally {
      proxy.destroyForcibly().waitFor();
    }
    cli.run(0, "get vault/large got");
    assertThat(home.resolve("got")).hasSameBinaryContentAs(home.resolve("tree/large"));
    S3.assertError(s3.send("GET", "/vault/large", ""), 403, "AccessDenied");
  }

  private Tools toolsFor(S3 s3) {
    return new Tools(home, s3.url(), s3.keyId(), s3.secret());
  }

  private void assertSameTree(String other) throws IOException {
    List<Path> files = Folders.files(home.resolve("tree"));
    assertThat(Folders.files(home.resolve(other))).hasSameSizeAs(files);
    for (Path file : files) {
      assertThat(
              Files.mismatch(
                  file, home.resolve(other).resolve(home.resolve("tree").relativize(file))))
          .as(file.toString())
          .isEqualTo(-1);
    }
  }
}
