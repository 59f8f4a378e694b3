package dev.hapax.standalone.s3;

import static dev.hapax.standalone.fixture.S3.assertError;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hapax.sdk.AccessKeys;
import dev.hapax.sdk.BucketMode;
import dev.hapax.sdk.Content;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.PutOptions;
import dev.hapax.standalone.cli.Cli;
import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.S3;
import dev.hapax.standalone.fixture.SdkSettings;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A key's limits hold over S3, over REST and in a session. */
@ExtendWith(SharedServer.class)
class AccessKeysIT {
  private static final String VERSIONING =
      "<VersioningConfiguration><Status>Suspended</Status></VersioningConfiguration>";

  @Test
  void aKeyStaysInItsBucketAndPrefix(S3 owner) {
    owner.send("PUT", "/other", "").expect(200);
    owner.put("out/secret", "secret");
    String outside =
        S3.texts(owner.send("POST", "/files/out/big?uploads", ""), "UploadId").getFirst();
    S3 key = S3.limited(owner.rest(), "{'buckets':['files'],'prefixes':['in/']}");

    key.put("in/a", "hello");
    assertThat(S3.texts(key.send("GET", "/", ""), "Name")).containsExactly("files");
    assertThat(S3.texts(key.send("GET", "/files?prefix=in%2F", ""), "Key")).containsExactly("in/a");
    for (String request :
        List.of(
            "GET /files",
            "GET /files?versions",
            "GET /files?uploads",
            "GET /files/out/secret",
            "GET /files/out/missing",
            "GET /files/out/secret?tagging",
            "PUT /files/out/new",
            "DELETE /files/out/secret",
            "PUT /other/in/a",
            "DELETE /files",
            "POST /files/out/big?uploads",
            "PUT /files/in/a?partNumber=1&uploadId=" + outside,
            "DELETE /files/in/a?uploadId=" + outside,
            "DELETE /files?lifecycle",
            "GET /files?lifecycle")) {
      assertError(
          key.send(request.split(" ", 2)[0], request.split(" ", 2)[1], ""), 403, "AccessDenied");
    }
    assertError(
        key.send("PUT", "/files/in/b", "", "x-amz-copy-source", "files/out/secret"),
        403,
        "AccessDenied");
    assertThat(
            S3.texts(
                key.send(
                    "POST",
                    "/files?delete",
                    "<Delete><Object><Key>out/secret</Key></Object></Delete>"),
                "Code"))
        .containsExactly("AccessDenied");
    assertError(
        S3.limited(owner.rest(), "{'actions':['write']}")
            .send("PUT", "/locked", "", "x-amz-bucket-object-lock-enabled", "true"),
        403,
        "AccessDenied");
    Tenant rest = key.rest();
    Stream.of(
            rest.get("out/secret"),
            rest.put("out/new", ""),
            rest.delete("out/secret"),
            rest.copy("in/b", "out/secret"),
            rest.call("GET", Tenant.OBJECTS),
            rest.call("GET", "/v1/usage"),
            rest.call("POST", "/v1/keys", "{}"),
            rest.putPart(Tenant.BUCKET + "/uploads/" + outside, 1, new byte[1]),
            rest.call("DELETE", Tenant.BUCKET + "/uploads/" + outside))
        .forEach(it -> it.expectProblem(403, "forbidden", "key"));
    owner.assertHolds("out/secret", "secret");
  }

  @Test
  void eachActionIsItsOwnRight(S3 owner) {
    Map<String, String> requests =
        Map.of(
            "read",
            "GET /files/key",
            "write",
            "PUT /files/key",
            "delete",
            "DELETE /files/gone",
            "manage",
            "PUT /files?versioning");
    owner.put("key", "hello");

    requests
        .keySet()
        .forEach(allowed -> {
          S3 key = S3.limited(owner.rest(), "{'actions':['" + allowed + "']}");
          requests.forEach((action, request) ->
              assertThat(
                      key.send(
                              request.split(" ", 2)[0],
                              request.split(" ", 2)[1],
                              request.contains("?") ? VERSIONING : "")
                          .status())
                  .as("%s with the right to %s", request, allowed)
                  .isIn(action.equals(allowed) ? List.of(200, 204) : List.of(403)));
        });
  }

  @Test
  void aKeyEndsWhenItExpiresOrIsRevoked(S3 owner, @TempDir Path config) {
    S3 brief = S3.limited(owner.rest(), "{'expires':'" + Instant.now().plusSeconds(3) + "'}");
    S3 revoked = S3.of(owner.rest());
    revoked.put("key", "hello");
    try (var admin = new HapaxClient(SdkSettings.keyed(owner.rest(), config));
        var session = new HapaxClient(SdkSettings.keyed(revoked.rest(), config))) {
      session.createBucket("vault", BucketMode.SEALED);
      session.put("vault", "key", Content.ofBytes(new byte[1]), PutOptions.NONE);

      admin.accessKeys().revoke(revoked.keyId());

      assertError(revoked.send("GET", "/files/key", ""), 403, "InvalidAccessKeyId");
      revoked.rest().get("key").expect(401);
      SdkSettings.assertFails("unauthenticated", "not valid", () -> session.head("vault", "key"));
      SdkSettings.assertFails("conflict", "itself", () -> admin.accessKeys().revoke(owner.keyId()));
      assertThat(admin.accessKeys().list().stream().map(AccessKeys.Listed::accessKeyId))
          .contains(brief.keyId())
          .doesNotContain(revoked.keyId());
    }
    await()
        .atMost(Server.PATIENCE)
        .untilAsserted(
            () -> brief.rest().get("key").expectProblem(401, "unauthenticated", "expired"));
    assertError(brief.send("GET", "/files/key", ""), 403, "AccessDenied");
  }

  @Test
  void theCommandLineMakesListsAndRevokesKeys(Tenant tenant, @TempDir Path home) throws Exception {
    var cli = new Cli(home, tenant.server(), tenant.token());

    List<String> values =
        cli.run(
                0,
                "access create --label nightly --bucket files --prefix in/ --allow read,write --expires-in 1h")
            .lines()
            .map(it -> it.split("=", 2)[1])
            .toList();

    var limited = new Tenant(tenant.server(), values.get(0));
    limited.put("in/a", "hello").expect(201);
    limited.delete("in/a").expect(403);
    assertThat(cli.run(0, "access list"))
        .contains(
            values.get(1) + "  buckets: files  prefixes: in/  actions: read,write  expires: 20",
            "nightly");
    cli.run(0, "access revoke " + values.get(1));
    limited.get("in/a").expect(401);
  }

  @Test
  void aPrefixWithoutAClosingSlashIsPointedOut(Tenant tenant, @TempDir Path home) throws Exception {
    var cli = new Cli(home, tenant.server(), tenant.token());
    for (String command :
        List.of("access create", "admin tenant access create " + Admin.nameOf(tenant))) {
      assertThat(cli.run(0, command + " -q --prefix web1 --prefix db/")).doesNotContain("slash");
      assertThat(cli.errors()).hasLineCount(1).contains("web1 has no closing slash", "use web1/");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'buckets':[]}",
        "{'prefixes':['']}",
        "{'actions':['all']}",
        "{'bucket':'files'}",
        "{'expires':'2001-01-01T00:00:00Z'}"
      })
  void aMistakenLimitMakesNoKey(String json, Tenant tenant) {
    tenant.call("POST", "/v1/keys", json).expectProblem(400, "invalid", "");
  }
}
