package dev.hapax.standalone.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.standalone.fixture.S3;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import tools.jackson.databind.JsonNode;

/** Object lock and lifecycle rules over REST. */
@ExtendWith(SharedServer.class)
class ProtectionRoutesIT {
  private static final String LIFECYCLE = Tenant.BUCKET + "/lifecycle";
  private static final String VERSION = Tenant.BUCKET + "/versions/key";
  private static final String RULES = "{'lifecycle':{'rules':[%s]}}";
  private static final String RETAIN =
      "{'retention':'governance','retainUntil':'%s-01-01T00:00:00Z'}";

  @Test
  void aBadRuleIsRefusedAndLeavesTheOldOnes(Tenant tenant) {
    tenant.call("PATCH", Tenant.BUCKET, RULES.formatted("{'id':'a','expireDays':9}")).expect(204);
    String before = tenant.call("GET", LIFECYCLE).expect(200).text();

    Map.of(
            "{'id':'a'}", "at least one action",
            "{'expireDays':1}", "id is missing",
            "{'id':'a','expireDays':0}", "expireDays must be",
            "{'id':'a','expireDays':1,'prefx':'logs/'}", "unknown field prefx",
            "{'id':'a','expireDays':1,'expireOn':'2999-01-01'}", "not several",
            "{'id':'a','expireOn':'2999-02-30'}", "must be a date",
            "{'id':'a','expireDays':1,'keepNoncurrent':1}", "needs the days",
            "{'id':'a','abortUploadDays':1,'largerThan':1}", "no tags or size",
            "{'id':'a','expireDays':1,'tags':[{'key':'','value':''}]}", "a tag's key",
            "{'id':'a','expireDays':1},{'id':'a','expireDays':2}", "ID of its own")
        .forEach((rules, cause) ->
            tenant
                .call("PATCH", Tenant.BUCKET, RULES.formatted(rules))
                .expectProblem(400, "invalid", cause));
    tenant.call("PATCH", Tenant.BUCKET, "{'lifecycle':{}}").expectProblem(400, "invalid", "rules");
    tenant
        .call("PATCH", Tenant.BUCKET, "{'versioning':'enabled','lifecycle':{'rules':[]}}")
        .expectProblem(400, "invalid", "exactly one");

    assertThat(tenant.call("GET", LIFECYCLE).text()).isEqualTo(before).contains("\"expireDays\":9");
    tenant.call("PATCH", Tenant.BUCKET, "{'lifecycle':" + before + "}").expect(204);
  }

  @Test
  void aBadLockIsRefused(Tenant tenant) {
    tenant.call("PATCH", Tenant.BUCKET, "{'lock':{}}").expectProblem(409, "conflict", "versioning");
    tenant
        .call("PUT", Tenant.BUCKET, "{'objectLock':true}")
        .expectProblem(409, "already-exists", "without object lock");
    tenant.call("PATCH", Tenant.BUCKET, "{'versioning':'enabled'}").expect(204);
    Map.of(
            "null", "must be an object",
            "{'defaultRetention':{'mode':'compliance'}}", "days or years",
            "{'defaultRetention':{'days':1}}", "governance or compliance",
            "{'defaultRetention':{'mode':'compliance','years':101}}", "from 1 to 100")
        .forEach((lock, cause) ->
            tenant
                .call("PATCH", Tenant.BUCKET, "{'lock':" + lock + "}")
                .expectProblem(400, "invalid", cause));
    assertThat(tenant.call("GET", Tenant.BUCKET).json().required("objectLock").booleanValue())
        .isFalse();

    tenant.put("key", "content").expect(201);
    tenant
        .call("PATCH", VERSION, RETAIN.formatted(2999))
        .expectProblem(400, "invalid", "object lock");
    tenant.call("PATCH", Tenant.BUCKET, "{'lock':{}}").expect(204);
    tenant.call("PATCH", VERSION, RETAIN.formatted(2001)).expectProblem(400, "invalid", "future");
    tenant.call("PATCH", VERSION, "{}").expectProblem(400, "invalid", "either");
    tenant
        .call("PATCH", VERSION, "{'legalHold':true,'retention':null}")
        .expectProblem(400, "invalid", "either");
  }

  @Test
  void aLimitedKeyKeepsToItsLimits(Tenant tenant) {
    tenant.call("PATCH", Tenant.BUCKET, "{'versioning':'enabled'}").expect(204);
    tenant.call("PATCH", Tenant.BUCKET, "{'lock':{}}").expect(204);
    String named = "?version=" + tenant.put("key", "content").header("X-Hapax-Version");
    String bypassing = named + "&bypassGovernance=true";
    Tenant elsewhere = S3.limited(tenant, "{'buckets':['other']}").rest();
    Tenant prefixed = S3.limited(tenant, "{'prefixes':['other/']}").rest();
    Tenant reader = S3.limited(tenant, "{'actions':['read']}").rest();
    Tenant job = S3.limited(tenant, "{'actions':['write','delete']}").rest();

    elsewhere.call("GET", Tenant.BUCKET).expect(403);
    for (Tenant key : new Tenant[] {elsewhere, prefixed, job}) {
      key.call("GET", LIFECYCLE).expect(403);
      key.call("GET", VERSION).expect(403);
      key.call("GET", VERSION + "-that-is-missing").expect(403);
    }
    for (Tenant key : new Tenant[] {elsewhere, prefixed, reader, job}) {
      key.call("PATCH", Tenant.BUCKET, "{'lock':{}}").expect(403);
      key.call("PATCH", Tenant.BUCKET, RULES.formatted("")).expect(403);
      key.call("PUT", "/v1/buckets/new", "{'objectLock':true}").expect(403);
    }
    for (Tenant key : new Tenant[] {elsewhere, prefixed, reader}) {
      key.call("PATCH", VERSION, "{'legalHold':true}").expect(403);
      key.call("PATCH", VERSION + "-that-is-missing", "{'legalHold':true}").expect(403);
    }

    job.call("PATCH", VERSION, RETAIN.formatted(2999)).expect(204);
    job.call("PATCH", VERSION + bypassing, RETAIN.formatted(2998)).expectProblem(403, "locked", "");
    job.call("DELETE", Tenant.path("key") + bypassing).expectProblem(403, "locked", "governance");
    job.call("PATCH", VERSION, "{'legalHold':true}").expect(204);
    job.call("PATCH", VERSION, "{'legalHold':false}").expectProblem(403, "forbidden", "manage");

    tenant.call("PATCH", VERSION + named, "{'retention':null}").expectProblem(403, "locked", "");
    tenant.call("PATCH", VERSION + bypassing, "{'retention':null}").expect(204);
    JsonNode shown = reader.call("GET", VERSION + named).expect(200).json();
    assertThat(shown.required("retention").isNull()).isTrue();
    assertThat(shown.required("legalHold").booleanValue()).isTrue();
  }
}
