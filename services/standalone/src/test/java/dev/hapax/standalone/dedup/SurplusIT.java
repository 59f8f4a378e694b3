package dev.hapax.standalone.dedup;

import static dev.hapax.standalone.fixture.Content.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.Content;
import dev.hapax.standalone.fixture.S3;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What an upload writes although its zone has it, and how that goes again. */
class SurplusIT {
  private static final int SIZE = 8 * MIB;
  private static final byte[] CONTENT = Content.random(1, SIZE);

  private static Server server;
  private static Admin admin;

  private final Admin.Zone zone = admin.newZone();
  private final Tenant first = admin.newTenant(zone);
  private final Tenant second = admin.newTenant(zone);

  @BeforeAll
  static void start(@TempDir Path home) throws IOException {
    server = new Server(home).start("--checkpoint-every", "0");
    admin = server.admin();
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @Test
  void anotherTenantsCopyIsWrittenOnceAndLeavesTheDiskWithoutACycle() {
    first.put("key", CONTENT).expect(201);
    long stored = admin.settledBytes();
    assertThat(writtenBy(second, CONTENT)).isGreaterThan(SIZE);
    assertThat(writtenBy(second, CONTENT)).isLessThan(SIZE / 100);
    awaitContainersBelow(stored + SIZE / 100);
    second.assertHolds("key", CONTENT);
  }

  @Test
  void whatIsNewInACopyMovesOutOfItsContainers() {
    first.put("key", CONTENT).expect(201);
    long stored = admin.settledBytes();
    byte[] changed = CONTENT.clone();
    for (int at = 0; at < SIZE; at += MIB) {
      Arrays.fill(changed, at, at + 100, (byte) 1);
    }
    assertThat(writtenBy(second, changed)).isGreaterThan(SIZE);
    awaitContainersBelow(stored + SIZE / 8);
    second.assertHolds("key", changed);
    assertThat(admin.scrub()).isEmpty();
  }

  @Test
  void aLimitedKeySkipsOnlyWhatItHasSentAndStillHas() {
    first.put("secret", CONTENT).expect(201);
    String token =
        first
            .call("POST", "/v1/keys", "{'prefixes':['key']}")
            .expect(201)
            .json()
            .required("token")
            .stringValue();
    var limited = new Tenant(server, token);
    assertThat(writtenBy(limited, CONTENT)).isGreaterThan(SIZE);
    admin.collect();
    assertThat(writtenBy(limited, CONTENT)).isLessThan(SIZE / 100);

    limited.delete("key").expect(204);
    admin.collect();
    assertThat(writtenBy(limited, CONTENT)).isGreaterThan(SIZE);
    assertThat(writtenBy(first, CONTENT)).isLessThan(SIZE / 100);
  }

  @Test
  void theHolderOfAPresignedUrlSkipsNothingOfItsSigner() {
    S3 s3 = S3.of(first);
    s3.sdk().createBucket(it -> it.bucket(S3.BUCKET));
    s3.put("secret", CONTENT);
    long before = admin.metric("hapax_container_written_bytes_total");

    s3.putByLink("guess", CONTENT);

    assertThat(admin.metric("hapax_container_written_bytes_total") - before).isGreaterThan(SIZE);
    s3.assertHolds("guess", CONTENT);
  }

  @Test
  void tenantsThatTrustEachOtherWriteNoSurplus() {
    Admin.Zone trusting = admin.newZone("{'policy':'exact','trustedTenants':true}");
    admin.newTenant(trusting).put("key", CONTENT).expect(201);
    assertThat(writtenBy(admin.newTenant(trusting), CONTENT)).isLessThan(SIZE / 100);
    admin
        .call(
            "POST",
            "/v1/admin/zones",
            "{'name':'both','privacy':{'policy':'exact','trustedTenants':true,'alwaysWrite':true}}")
        .expectProblem(400, "invalid", "always writes");
  }

  private static long writtenBy(Tenant tenant, byte[] content) {
    long before = admin.metric("hapax_container_written_bytes_total");
    assertThat(tenant.put("key", content).status()).isIn(200, 201);
    return admin.metric("hapax_container_written_bytes_total") - before;
  }

  private static void awaitContainersBelow(long bytes) {
    await()
        .atMost(Server.PATIENCE)
        .ignoreExceptions()
        .until(
            () -> server.containers().stream().mapToLong(it -> it.toFile().length()).sum() < bytes);
  }
}
