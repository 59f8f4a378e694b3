package dev.hapax.standalone.api;

import static dev.hapax.standalone.fixture.Content.KIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.RawConnection;
import dev.hapax.standalone.fixture.Reply;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("contract")
@ExtendWith(SharedServer.class)
class BadInputIT {
  private static Tenant tenant;

  @BeforeAll
  static void storeAnObject(Tenant shared) {
    tenant = shared;
    tenant.put("key", "old").expect(201);
  }

  @AfterEach
  void theOldObjectStays() {
    assertThat(tenant.keys("")).containsExactly("key");
    tenant.assertHolds("key", "old");
  }

  @Test
  void aKeyHasAtMost1024Bytes() {
    String longest = "é".repeat(512);
    tenant.put(longest, "fits").expect(201);
    tenant.assertHolds(longest, "fits");
    tenant.delete(longest).expect(204);
    tenant.put(longest + "x", "new").expectProblem(400, "invalid", "1025 bytes");
  }

  @ParameterizedTest
  @CsvSource({
    "PUT, /v1/buckets/files/objects/key%, 400, invalid, hex digits",
    "PUT, /v1/buckets/files/objects/key%zz, 400, invalid, hex digits",
    "PUT, /v1/buckets/files/objects/key%ff, 400, invalid, UTF-8",
    "PUT, /v1/buckets/files/objects/, 400, invalid, empty",
    "PUT, /v1/buckets/files/objects/key?acl=public, 400, invalid, acl",
    "PUT, /v1/buckets/Files, 400, invalid, bucket name",
    "GET, /v1/buckets/files/objects?limit=0, 400, invalid, limit",
    "GET, /v1/buckets/files/objects?limit=1&limit=2, 400, invalid, twice",
    "GET, /v1/buckets/files/objects?prefix=%c3, 400, invalid, UTF-8",
    "GET, /v2/buckets, 404, not-found, route",
    "OPTIONS, *, 404, not-found, route",
    "POST, /v1/buckets/files/objects/key, 405, method-not-allowed, PUT",
    "BREW, /v1/usage, 405, method-not-allowed, GET"
  })
  void aBadTarget(String method, String target, int status, String code, String cause)
      throws IOException {
    try (RawConnection connection = tenant.connect()) {
      Reply reply = connection.request(method, target).reply().expectProblem(status, code, cause);
      assertThat(reply.header("Allow").isEmpty()).isEqualTo(status != 405);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "Content-Length: many, 400, invalid, malformed",
    "Content-Length: -1, 400, invalid, malformed",
    "no colon, 400, invalid, malformed",
    "X-Hapax-Meta-: nameless, 400, invalid, needs a name",
    "Content-Range: bytes 0-0/9, 501, not-implemented, Content-Range",
    "Content-MD5: 1B2M2Y8AsgTpgAmY7PhCfg==, 501, not-implemented, Content-MD5"
  })
  void aBadHeader(String line, int status, String code, String cause) throws IOException {
    try (RawConnection connection = tenant.connect()) {
      connection
          .request("PUT", Tenant.path("key"), line)
          .reply()
          .expectProblem(status, code, cause);
    }
  }

  @Test
  void aHeadTooLongToParse() throws IOException {
    try (RawConnection longKey = tenant.connect();
        RawConnection longValue = tenant.connect()) {
      longKey
          .request("PUT", Tenant.path("k".repeat(17 * KIB)))
          .reply()
          .expectProblem(400, "invalid", "URL is too long");
      longValue
          .request("PUT", Tenant.path("key"), "X-Hapax-Meta-N: " + "v".repeat(33 * KIB))
          .reply()
          .expectProblem(400, "invalid", "headers are too long");
    }
  }

  @Test
  void aMissingWrongOrOtherKindOfToken(Server server) {
    String token = tenant.token();
    String wrongSecret = token.substring(0, token.length() - 1) + (token.endsWith("0") ? "1" : "0");
    for (String wrong :
        List.of("junk", wrongSecret, "hpx_" + "0".repeat(20) + "_" + "0".repeat(48))) {
      new Tenant(server, wrong).put("key", "new").expectProblem(401, "unauthenticated", "token");
    }
    Reply missing =
        new Tenant(server, "").delete("key").expectProblem(401, "unauthenticated", "Authorization");
    assertThat(missing.header("WWW-Authenticate")).isEqualTo("Bearer");
    new Tenant(server, server.admin().token())
        .delete("key")
        .expectProblem(403, "forbidden", "tenant's token");
    tenant.call("GET", "/v1/admin/stats").expectProblem(403, "forbidden", "admin token");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "tenants | {'name': | 400 | invalid | not valid JSON",
        "tenants | {'name':'a'} more | 400 | invalid | not valid JSON",
        "tenants | {'name':'a','name':'b'} | 400 | invalid | not valid JSON",
        "tenants | [] | 400 | invalid | JSON object",
        "tenants | {} | 400 | invalid | name is missing",
        "tenants | {'name':'a','quota':1} | 400 | invalid | unknown field quota",
        "tenants | {'name':'a','\\ud800':1} | 400 | invalid | \"\"",
        "tenants | {'name':'a','quotaBytes':-1} | 400 | invalid | quotaBytes",
        "tenants | {'name':'a/b'} | 400 | invalid | a name has",
        "tenants | {'name':'a','zone':'nowhere'} | 404 | no-such-zone | nowhere",
        "tenants | {'name':'default'} | 409 | already-exists | default",
        "zones | {'name':'a','privacy':{'policy':'tuned','blowup':0.9}} | 400 | invalid | blowup",
        "zones | {'name':'a','privacy':{'policy':'tuned','blowup':'1.1'}} | 400 | invalid | blowup",
        "zones | {'name':'a','privacy':{'policy':'tuned','blowup':1e999}} | 400 | invalid | blowup",
        "zones | {'name':'a','privacy':{'policy':'tuned','threshold':2}} | 400 | invalid | threshold",
        "zones | {'name':'a','privacy':{'policy':'estimated','threshold':0}} | 400 | invalid | threshold",
        "zones | {'name':'a','privacy':{'policy':'estimated','sketchWidth':8388609}} | 400 | invalid | 8388608",
        "zones | {'name':'a','privacy':{'policy':'exact','dummyPercent':401}} | 400 | invalid | dummyPercent",
        "zones | {'name':'a','privacy':{'policy':'magic'}} | 400 | invalid | policy",
        "zones | {'name':'a','privacy':{'policy':'exact','epochChunks':1}} | 400 | invalid | epochChunks",
        "zones | {'name':'a','crossTenantClaims':'yes'} | 400 | invalid | crossTenantClaims"
      })
  void badJson(String route, String json, int status, String code, String cause, Admin admin) {
    admin.call("POST", "/v1/admin/" + route, json).expectProblem(status, code, cause);
  }
}
