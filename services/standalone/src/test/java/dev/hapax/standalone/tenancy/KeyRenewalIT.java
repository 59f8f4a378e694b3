package dev.hapax.standalone.tenancy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.hapax.standalone.cli.Cli;
import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.IdentityProvider;
import dev.hapax.standalone.fixture.Reply;
import dev.hapax.standalone.fixture.S3;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Shell;
import dev.hapax.standalone.fixture.Slow;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A key that was made with an OIDC token does not outlast its maker's account by over a day. */
@ExtendWith(SharedServer.class)
class KeyRenewalIT {
  private static final Duration DAY = Duration.ofDays(1);
  private static final IdentityProvider PROVIDER = IdentityProvider.SHARED;

  @Test
  void itEndsWithinADayAndNeitherMakesKeysNorRenewsItself(Tenant tenant) {
    S3 key = S3.of(userOf(tenant, "ann"));
    key.rest().call("POST", "/v1/keys", "{}").expect(403);
    renew(key.rest(), key.keyId()).expectProblem(403, "forbidden", "OIDC token");
    assertThat(expiryOf(key.rest().call("GET", "/v1/identity").json().required("limits")))
        .isBetween(Instant.now().plus(DAY).minus(Server.PATIENCE), Instant.now().plus(DAY));
  }

  @Test
  void onlyItsMakerRenewsItAndOnlyWhileItStands(Tenant tenant, Admin admin) {
    Tenant ann = userOf(tenant, "ann");
    S3 key = S3.of(ann);
    renew(tenant, key.keyId()).expectProblem(403, "forbidden", "OIDC token");
    renew(userOf(tenant, "bob"), key.keyId()).expectProblem(403, "forbidden", "who made");
    renew(userOf(admin.newTenant(), "ann"), key.keyId()).expect(404);
    renew(ann, "nonsense").expect(404);
    renew(ann, S3.of(tenant).keyId()).expectProblem(409, "conflict", "OIDC token");
    renew(ann, key.keyId()).expect(200);
    key.put("key", "the same secrets");
    tenant.call("DELETE", "/v1/keys/" + key.keyId()).expect(204);
    renew(ann, key.keyId()).expect(404);
    key.rest().get("key").expect(401);
  }

  @Test
  void theCommandLineSaysWhenItEndsAndRenewsIt(Tenant tenant, @TempDir Path home) throws Exception {
    var cli = new Cli(home, tenant.server(), userOf(tenant, "ann").token());
    JsonNode made =
        JsonMapper.shared().readTree(cli.run(0, "access create --json --expires-in 90d"));
    String id = made.required("accessKeyId").stringValue();
    assertThat(cli.errors()).contains("hapax access renew " + id);
    JsonNode renewed = JsonMapper.shared().readTree(cli.run(0, "access renew --json " + id));
    assertThat(expiryOf(renewed)).isAfter(expiryOf(made)).isBefore(Instant.now().plus(DAY));
    assertThat(Instant.parse(renewed.required("renewableUntil").stringValue()))
        .isAfter(Instant.now().plus(DAY.multipliedBy(89)));
    assertThat(cli.run(0, "access list")).contains("renewed by: ann");
  }

  @Test
  @Slow
  void daysLaterItWorksOnlyAfterARenewalAndNeverPastItsOwnExpiry(@TempDir Path home)
      throws IOException {
    String library =
        new Shell(home).run("faketime -m now printenv LD_PRELOAD 2>/dev/null || true").strip();
    assumeTrue(!library.isEmpty(), "SKIPPED: faketime is not installed");
    try (Server server = new Server(home).start(PROVIDER.serverFlags())) {
      Tenant ann = userOf(server.admin().newTenant(), "ann");
      S3 key = S3.of(ann);
      S3 brief = S3.limited(ann, "{'expires':'" + Instant.now().plus(36, ChronoUnit.HOURS) + "'}");
      key.put("key", "hello");
      server.stop();
      server
          .withVariable("LD_PRELOAD", library)
          .withVariable("FAKETIME", "+2d")
          .withVariable("FAKETIME_DONT_FAKE_MONOTONIC", "1")
          .withVariable("FAKETIME_FORCE_MONOTONIC_FIX", "0")
          .start(PROVIDER.serverFlags());

      key.rest().get("key").expectProblem(401, "unauthenticated", "expired");
      renew(ann, brief.keyId()).expectProblem(409, "conflict", "past the expiry");
      renew(ann, key.keyId()).expect(200);
      key.rest().assertHolds("key", "hello");
    }
  }

  private static Tenant userOf(Tenant tenant, String subject) {
    return new Tenant(
        tenant.server(),
        PROVIDER.sign(
            PROVIDER
                .claims(Admin.nameOf(tenant))
                .subject(subject)
                .expirationTime(IdentityProvider.inSeconds(7 * DAY.toSeconds()))));
  }

  private static Reply renew(Tenant as, String keyId) {
    return as.call("POST", "/v1/keys/" + keyId + "/renew");
  }

  private static Instant expiryOf(JsonNode key) {
    return Instant.parse(key.required("expires").stringValue());
  }
}
