package dev.hapax.standalone.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.standalone.fixture.Folders;
import dev.hapax.standalone.fixture.Server;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The owner withdraws and replaces what has leaked, and clients go on with their pins. */
class BreachIT {
  private static final byte[] SECRET = "secret".getBytes(UTF_8);

  @TempDir Path home;

  @Test
  void theOwnerActsOnABreach() throws Exception {
    try (Server server = new Server(home)) {
      server.startWithoutKey("--manual-init", "--shards", "1");
      var owner = new Cli(home.resolve("owner"), server, "none").withKey();
      String clusterId = owner.field("clusterId", "admin init --out old");
      server.awaitReady();
      String zoneId = owner.field("id", "admin zone create club --private");
      owner.variables.put(
          "HAPAX_TOKEN", owner.field("token", "admin tenant create signer --zone club"));
      owner.run(0, "mb b");
      owner.pipe(0, SECRET, "put - b/k");
      Cli member =
          new Cli(
                  home.resolve("member"),
                  server,
                  owner.field("token", "admin tenant create member --zone club"))
              .withKey();
      String keyId = member.field("keyId", "key show");
      member.pipe(
          0, owner.run(0, "key admit " + zoneId + " " + keyId).getBytes(UTF_8), "key join -");
      member.run(0, "mb b");

      owner.run(0, "admin withdraw-member --owner-key old/owner.key " + zoneId + " " + keyId);
      member.pipe(7, new byte[0], "put - b/k");
      assertThat(member.errors()).contains("withdrawn");

      owner.run(
          0, "admin replace-owner --owner-key old/owner.key --out new --threshold 1 --shares 2");
      String build = "ab".repeat(32);
      owner.run(7, "admin approve --owner-key old/owner.key " + build);
      owner.run(0, "admin withdraw-build --owner-key new/owner.key " + build);
      owner.run(7, "admin approve --owner-key new/owner.key " + build);

      server.kill();
      Folders.delete(server.data().resolve("keys"));
      server.startWithoutKey("--recover");
      owner.variables.put("HAPAX_URL", server.url().toString());
      member.variables.put("HAPAX_URL", server.url().toString());
      owner.run(7, "admin recover old/share-1.key");
      owner.run(0, "admin recover new/share-2.key");
      server.awaitReady();

      assertThat(owner.field("clusterId", "attest")).isEqualTo(clusterId);
      assertThat(owner.run(0, "get b/k -")).isEqualTo("secret");
      member.pipe(7, new byte[0], "put - b/k");
    }
  }
}
