package dev.hapax.standalone.cli;

import static dev.hapax.standalone.fixture.SdkSettings.read;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.sdk.BucketMode;
import dev.hapax.sdk.Content;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.PutOptions;
import dev.hapax.standalone.fixture.S3;
import dev.hapax.standalone.fixture.SdkSettings;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

@ExtendWith(SharedServer.class)
class VersionCommandsIT {
  @TempDir Path home;

  @ParameterizedTest
  @EnumSource
  void lockedContentComesBackAfterAnOverwriteAndADelete(BucketMode mode, Tenant tenant)
      throws Exception {
    var cli = new Cli(home, tenant.server(), tenant.token());
    try (var hapax = new HapaxClient(SdkSettings.keyed(tenant, home.resolve("config")))) {
      hapax.createBucket("vault", mode);
      S3 s3 = S3.of(tenant);
      tenant.call("PATCH", "/v1/buckets/vault", "{'versioning':'enabled'}").expect(204);
      s3.send(
              "PUT",
              "/vault?object-lock",
              "<ObjectLockConfiguration><ObjectLockEnabled>Enabled</ObjectLockEnabled><Rule><DefaultRetention><Mode>COMPLIANCE</Mode><Days>1</Days></DefaultRetention></Rule></ObjectLockConfiguration>")
          .expect(200);
      for (String text : List.of("precious", "ransom")) {
        hapax.put("vault", "key", Content.ofBytes(text.getBytes(UTF_8)), PutOptions.NONE);
      }
      hapax.delete("vault", "key");

      List<JsonNode> versions = lines(cli.run(0, "ls --versions vault --json"));
      assertThat(versions)
          .map(it -> it.required("deleteMarker") + " " + it.required("size"))
          .containsExactly("true 0", "false 6", "false 8");
      String old = " --version-id " + versions.getLast().required("versionId").stringValue();

      assertThat(cli.run(0, "get vault/key -" + old)).isEqualTo("precious");
      cli.run(7, "rm vault/key" + old);
      assertThat(cli.errors()).contains("compliance");
      assertThat(cli.field("versionId", "restore vault/key" + old)).hasSize(48);
      assertThat(read(hapax, "vault", "key")).asString(UTF_8).isEqualTo("precious");
    }
  }

  @Test
  void versionsAreCopiedUndeletedAndRemoved(Tenant tenant) throws Exception {
    var cli = new Cli(home, tenant.server(), tenant.token());
    cli.run(0, "bucket versioning files enabled");
    S3 s3 = S3.of(tenant);
    String first = s3.put("key", "the first");
    String second = s3.put("key", "two");

    assertThat(cli.field("versionId", "get files/key tail --range -5 --version-id " + first))
        .isEqualTo(first);
    assertThat(home.resolve("tail")).hasContent("first");
    cli.run(0, "cp files/key files/copy --version-id " + first);
    tenant.assertHolds("copy", "the first");

    String marker = cli.field("versionId", "rm files/key");
    assertThat(cli.run(0, "ls --versions files/key").lines())
        .satisfiesExactly(
            it -> assertThat(it).contains(marker, "DELETED", "latest"),
            it -> assertThat(it).contains(second).doesNotContain("latest"),
            it -> assertThat(it).contains(first));
    assertThat(cli.field("versionId", "undelete files/key")).isEqualTo(second);

    cli.run(2, "rm -r files/key --version-id " + second);
    cli.run(2, "rm files --version-id " + second);
    tenant.assertHolds("key", "two");
    cli.run(0, "rm files/key --version-id " + second);
    tenant.assertHolds("key", "the first");
    cli.run(3, "get files/key - --version-id " + second);
    assertThat(cli.field("versionId", "put tail files/key")).hasSize(48);
  }

  @Test
  void locksAreSetAndShown(Tenant tenant) throws Exception {
    var cli = new Cli(home, tenant.server(), tenant.token());
    S3 s3 = S3.of(tenant);
    cli.withKey().run(0, "mb vault --mode gateway --object-lock");
    cli.run(2, "bucket lock vault --days 3");
    assertThat(cli.run(0, "bucket lock vault --mode governance --days 3"))
        .contains("governance", "3 days");
    String version = s3.send("PUT", "/vault/key", "x").expect(200).header("x-amz-version-id");

    assertThat(cli.field("retainUntil", "retention vault/key --mode governance --until 2999-01-01"))
        .isEqualTo("2999-01-01T00:00:00Z");
    cli.run(0, "legal-hold vault/key on");
    assertThat(s3.send("GET", "/vault/key", "").header("x-amz-object-lock-legal-hold"))
        .isEqualTo("ON");
    s3.send("PUT", "/vault/key?legal-hold", "<LegalHold><Status>OFF</Status></LegalHold>")
        .expect(200);

    cli.run(0, "rm vault/key --bypass-governance --version-id " + version);
    s3.send("GET", "/vault/key", "").expect(404);
  }

  @Test
  void lifecycleRulesAreSetListedAndRemovedOneAtATime(Tenant tenant) throws Exception {
    var cli = new Cli(home, tenant.server(), tenant.token());
    S3 s3 = S3.of(tenant);
    String other =
        "<Rule><ID>other</ID><Status>Disabled</Status><Filter><And><Prefix></Prefix></And></Filter><Expiration><Date>2999-01-01T00:00:00.000Z</Date></Expiration></Rule>";
    s3.send(
            "PUT",
            "/files?lifecycle",
            "<LifecycleConfiguration>" + other + "</LifecycleConfiguration>")
        .expect(200);

    cli.run(
        0, "bucket lifecycle set files old --prefix db/ --noncurrent-days 30 --keep-noncurrent 2");
    assertThat(s3.send("GET", "/files?lifecycle", "").text())
        .contains(
            other,
            "<Filter><Prefix>db/</Prefix></Filter><NoncurrentVersionExpiration><NoncurrentDays>30</NoncurrentDays><NewerNoncurrentVersions>2<");

    cli.run(3, "bucket lifecycle remove files other misspelt");
    cli.run(0, "bucket lifecycle remove files other");
    assertThat(cli.run(0, "bucket lifecycle list files"))
        .isEqualTo("old --prefix db/ --noncurrent-days 30 --keep-noncurrent 2\n");
  }

  private static List<JsonNode> lines(String printed) {
    return printed.lines().map(JsonMapper.shared()::readTree).toList();
  }
}
