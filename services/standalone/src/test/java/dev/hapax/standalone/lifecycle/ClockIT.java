package dev.hapax.standalone.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.Content;
import dev.hapax.standalone.fixture.S3;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.Shell;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Steps a real server's date with libfaketime, and leaves its monotonic clock alone. */
class ClockIT {
  private static final byte[] DATA = Content.random(1, Content.MIB);

  @TempDir Path home;
  private Server server;
  private Tenant tenant;
  private int writes;

  @AfterEach
  void stop() {
    if (server != null) {
      server.close();
    }
  }

  @Test
  void stepsOfTheDateStallNothingBillNothingAndExpireNothing() throws IOException {
    String library =
        new Shell(home).run("faketime -m now printenv LD_PRELOAD 2>/dev/null || true").strip();
    assumeTrue(!library.isEmpty(), "SKIPPED: faketime is not installed");
    setDate("+0");
    server =
        new Server(home)
            .withVariable("LD_PRELOAD", library)
            .withVariable("FAKETIME_TIMESTAMP_FILE", home.resolve("date").toString())
            .withVariable("FAKETIME_CACHE_DURATION", "1")
            .withVariable("FAKETIME_DONT_FAKE_MONOTONIC", "1")
            .withVariable("FAKETIME_FORCE_MONOTONIC_FIX", "0");
    long began = System.nanoTime();
    Admin admin = server.start().admin();
    tenant = admin.newTenant();
    tenant.put("kept", DATA).expect(201);
    String upload = tenant.beginUpload("{'key':'unfinished'}");
    S3 s3 = S3.of(tenant);
    s3.send(
            "PUT",
            "/files?lifecycle",
            "<LifecycleConfiguration><Rule><Status>Enabled</Status><Filter/>"
                + "<Expiration><Days>30</Days></Expiration></Rule></LifecycleConfiguration>")
        .expect(200);
    s3.send("PUT", "/locked", "", "x-amz-bucket-object-lock-enabled", "true").expect(200);
    String version =
        s3.send(
                "PUT",
                "/locked/key",
                "text",
                "x-amz-object-lock-mode",
                "COMPLIANCE",
                "x-amz-object-lock-retain-until-date",
                Instant.now().plus(Duration.ofDays(30)).toString())
            .expect(200)
            .header("x-amz-version-id");

    String expires = "{'expires':'%s'}".formatted(Instant.now().plus(Duration.ofDays(1)));
    var forADay =
        new Tenant(
            server,
            tenant
                .call("POST", "/v1/keys", expires)
                .expect(201)
                .json()
                .required("token")
                .stringValue());

    // A stall would last as long as the step, which is far longer than a request is waited for.
    for (int days : new int[] {-365, 365, 0}) {
      stepTo(days);
      if (days >= 0) {
        // The server also starts under the wrong date, and then under the right one.
        server.kill();
        server.start();
      }
      // Refusing a key loses nothing, so its expiry does not wait out a step.
      forADay.head("kept").expect(days > 1 ? 401 : 200);
      admin.job("lifecycle", "");
      admin.job("gc", "");
      tenant.call("DELETE", "/v1/buckets/locked/objects/key?version=" + version).expect(403);
    }

    tenant.assertHolds("kept", DATA);
    for (int i = 0; i < writes; i++) {
      tenant.assertHolds("written-" + i, DATA);
    }
    tenant.call("GET", upload).expect(200);
    double hours = (System.nanoTime() - began) / 3.6e12;
    assertThat(tenant.call("GET", "/v1/usage").json().required("byteHours").doubleValue())
        .isPositive()
        .isLessThan(2 * hours * (writes + 2) * DATA.length);
  }

  /** Returns once the server goes by the new date, and has taken a write under it. */
  private void stepTo(int days) throws IOException {
    setDate("%+dd".formatted(days));
    Instant wanted = Instant.now().plus(Duration.ofDays(days));
    await()
        .atMost(Server.PATIENCE)
        .until(() -> {
          String started = server.admin().job("checkpoints", "").required("started").stringValue();
          return Duration.between(Instant.parse(started), wanted).abs().toDays() == 0;
        });
    tenant.put("written-" + writes++, DATA).expect(201);
  }

  private void setDate(String offset) throws IOException {
    Files.move(
        Files.writeString(home.resolve("date.new"), offset + "\n"),
        home.resolve("date"),
        StandardCopyOption.ATOMIC_MOVE);
  }
}
