package dev.hapax.standalone.s3;

import static dev.hapax.standalone.fixture.Content.MIB;
import static dev.hapax.standalone.fixture.S3.assertError;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.Content;
import dev.hapax.standalone.fixture.RawConnection;
import dev.hapax.standalone.fixture.S3;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/**
 * Versions, locks and lifecycle rules against collection, jobs and a kill, on a server of their
 * own.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class VersionsIT {
  private static final String LOCK =
      "<ObjectLockConfiguration><ObjectLockEnabled>Enabled</ObjectLockEnabled>%s</ObjectLockConfiguration>";
  private static final String RULE =
      "<LifecycleConfiguration><Rule><Status>Enabled</Status><Filter>%s</Filter><Expiration>%s</Expiration></Rule></LifecycleConfiguration>";
  private static final String LONG_AGO = "<Date>2020-01-01T00:00:00Z</Date>";
  private static final String BYPASS = "x-amz-bypass-governance-retention";

  @TempDir static Path home;
  private static Server server;

  @BeforeAll
  static void start() throws IOException {
    server = new Server(home).start();
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @Test
  void nothingRemovesAVersionInComplianceMode() {
    Admin admin = server.admin();
    Tenant tenant = admin.newTenant();
    S3 s3 = versioned(tenant);
    s3.send(
            "PUT",
            "/files?object-lock",
            LOCK.formatted(
                "<Rule><DefaultRetention><Mode>COMPLIANCE</Mode><Days>1</Days></DefaultRetention></Rule>"))
        .expect(200);
    byte[] content = Content.random(1, MIB);
    // The default holds for REST too.
    tenant.put("key", content).expect(201);
    String id = S3.texts(s3.send("GET", "/files?versions", ""), "VersionId").getFirst();
    String shorter =
        "<Retention><Mode>COMPLIANCE</Mode><RetainUntilDate>"
            + Instant.now().plusSeconds(600)
            + "</RetainUntilDate></Retention>";

    assertError(
        s3.send("DELETE", "/files/key?versionId=" + id, "", BYPASS, "true"), 403, "AccessDenied");
    assertError(
        s3.send("PUT", "/files/key?retention", shorter, BYPASS, "true"), 403, "AccessDenied");
    assertThat(
            S3.texts(
                s3.send(
                    "POST",
                    "/files?delete",
                    "<Delete><Object><Key>key</Key><VersionId>"
                        + id
                        + "</VersionId></Object></Delete>",
                    BYPASS,
                    "true"),
                "Code"))
        .containsExactly("AccessDenied");
    assertError(
        s3.send(
            "PUT",
            "/files?versioning",
            "<VersioningConfiguration><Status>Suspended</Status></VersioningConfiguration>"),
        409,
        "InvalidBucketState");
    s3.send("PUT", "/files?lifecycle", RULE.formatted("", LONG_AGO)).expect(200);
    admin.job("lifecycle", "");
    tenant.get("key").expect(404);
    tenant.put("key", "ransom").expect(201);
    tenant.delete("key").expect(204);
    assertError(s3.send("DELETE", "/files", ""), 409, "BucketNotEmpty");
    tenant.call("DELETE", Tenant.BUCKET).expectProblem(409, "bucket-not-empty", "versions");
    admin
        .call("DELETE", "/v1/admin/tenants/" + Admin.nameOf(tenant) + "?bypassGovernance=true")
        .expectProblem(403, "locked", "compliance");
    admin.job("lifecycle", "");
    admin.collect();

    s3.send("GET", "/files/key?versionId=" + id, "").expect(200).expectBody(content);
    assertThat(admin.scrub()).isEmpty();
  }

  @Test
  void governanceAndLegalHoldsGiveWayOnlyToAKeyThatManages() {
    Tenant tenant = server.admin().newTenant();
    S3 owner = versioned(tenant);
    owner.send("PUT", "/files?object-lock", LOCK.formatted("")).expect(200);
    S3 backup = S3.limited(tenant, "{'actions':['read','write','delete']}");
    String[] locked = {
      "x-amz-object-lock-mode",
      "GOVERNANCE",
      "x-amz-object-lock-retain-until-date",
      "2100-01-01T00:00:00Z",
      "x-amz-object-lock-legal-hold",
      "ON"
    };
    String version =
        "/files/key?versionId="
            + backup
                .send("PUT", "/files/key", "hello", locked)
                .expect(200)
                .header("x-amz-version-id");
    backup.send("PUT", "/files/stays", "hello", locked).expect(200);
    String lift = "<LegalHold><Status>OFF</Status></LegalHold>";
    String removal = "/v1/admin/tenants/" + Admin.nameOf(tenant);

    owner.send("DELETE", version, "", BYPASS, "true").expect(403);
    backup.send("PUT", "/files/key?legal-hold", lift).expect(403);
    owner.send("PUT", "/files/key?legal-hold", lift).expect(200);
    backup.send("DELETE", version, "", BYPASS, "true").expect(403);
    owner.send("DELETE", version, "").expect(403);
    owner.send("DELETE", version, "", BYPASS, "true").expect(204);
    server.admin().call("DELETE", removal).expectProblem(403, "locked", "governance");
    server.admin().call("DELETE", removal + "?bypassGovernance=true").expect(204);
  }

  @Test
  void aRuleDeletesWhatItsFilterNamesAndNothingElse() {
    S3 s3 = S3.of(server.admin().newTenant());
    s3.send("PUT", "/files/logs/old", "x", "x-amz-tagging", "keep=no").expect(200);
    s3.send("PUT", "/files/logs/kept", "x", "x-amz-tagging", "keep=yes").expect(200);
    assertError(
        s3.send("PUT", "/files?lifecycle", RULE.formatted("logs/", LONG_AGO)), 400, "MalformedXML");
    s3.send("PUT", "/files/logs/plain", "x").expect(200);
    s3.send("PUT", "/files/other", "x", "x-amz-tagging", "keep=no").expect(200);
    s3.send(
            "PUT",
            "/files?lifecycle",
            RULE.formatted(
                "<And><Prefix>logs/</Prefix><Tag><Key>keep</Key><Value>no</Value></Tag></And>",
                LONG_AGO))
        .expect(200);

    server.admin().job("lifecycle", "");

    assertThat(s3.rest().keys("")).containsExactly("logs/kept", "logs/plain", "other");
  }

  @Test
  void aRetriedPartThatOutlastsTheCompletionChangesNothing() throws IOException {
    S3 s3 = S3.of(server.admin().newTenant());
    byte[] content = Content.random(2, MIB);
    String id = S3.texts(s3.send("POST", "/files/key?uploads", ""), "UploadId").getFirst();
    String part = "/files/key?partNumber=1&uploadId=" + id;
    String etag = s3.send("PUT", part, content).expect(200).header("ETag");

    try (RawConnection retry =
        s3.begin("PUT", part, "content-length", Integer.toString(MIB), "expect", "100-continue")) {
      retry.replyHead().expect(100);
      s3.send(
              "POST",
              "/files/key?uploadId=" + id,
              "<CompleteMultipartUpload><Part><PartNumber>1</PartNumber><ETag>"
                  + etag
                  + "</ETag></Part></CompleteMultipartUpload>")
          .expect(200);
      assertError(retry.send(Content.random(3, MIB)).reply(), 404, "NoSuchUpload");
    }
    server.admin().collect();

    s3.send("GET", "/files/key", "").expect(200).expectBody(content);
  }

  @Test
  @Order(Order.DEFAULT + 1)
  void aKillInMidPutLeavesEveryVersionAndKey() throws IOException {
    S3 s3 = versioned(server.admin().newTenant());
    String first = s3.send("PUT", "/files/key", "first").expect(200).header("x-amz-version-id");
    s3.send("PUT", "/files/key", "0123456789").expect(200);

    try (RawConnection put =
        s3.begin("PUT", "/files/key", "content-length", "100", "expect", "100-continue")) {
      put.replyHead().expect(100);
      put.send("x".repeat(50));
      server.kill();
    }
    // Starts are slow, so this one has the flags for the tests after it.
    server.start("--lifecycle-every", "1s", "--s3-domain", "s3.example");

    assertThat(s3.send("GET", "/files/key", "").text()).isEqualTo("0123456789");
    assertThat(s3.send("GET", "/files/key?versionId=" + first, "").text()).isEqualTo("first");
    assertThat(s3.rest().usage("logicalBytes")).isEqualTo(15);
  }

  @Test
  @Order(Order.DEFAULT + 2)
  void theScheduleAppliesARuleUnasked() {
    S3 s3 = S3.of(server.admin().newTenant());
    s3.put("old", "x");
    s3.put("young", "x");

    s3.send("PUT", "/files?lifecycle", RULE.formatted("<Prefix>old</Prefix>", LONG_AGO))
        .expect(200);

    await()
        .atMost(Server.PATIENCE)
        .untilAsserted(() -> assertThat(s3.rest().keys("")).containsExactly("young"));
  }

  @Test
  @Order(Order.DEFAULT + 2)
  void onlyAGivenDomainHasBucketsInItsHosts() {
    S3 s3 = S3.of(server.admin().newTenant());
    s3.put("key", "hello");

    assertThat(s3.send("GET", "/key", "", "host", "files.s3.example:9000").text())
        .isEqualTo("hello");
    assertThat(s3.send("GET", "/files/key", "", "host", "s3.example").text()).isEqualTo("hello");
    assertError(s3.send("GET", "/key", "", "host", "files.other.example"), 404, "NoSuchBucket");
  }

  private static S3 versioned(Tenant tenant) {
    S3 s3 = S3.of(tenant);
    s3.send(
            "PUT",
            "/files?versioning",
            "<VersioningConfiguration><Status>Enabled</Status></VersioningConfiguration>")
        .expect(200);
    return s3;
  }
}
