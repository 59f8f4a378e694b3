package dev.hapax.standalone.tenancy;

import static dev.hapax.standalone.fixture.Content.MIB;
import static dev.hapax.standalone.fixture.Content.random;
import static dev.hapax.standalone.fixture.SdkSettings.assertFails;
import static dev.hapax.standalone.fixture.SdkSettings.read;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.sdk.BucketMode;
import dev.hapax.sdk.Content;
import dev.hapax.sdk.Disk;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.PutOptions;
import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.Client;
import dev.hapax.standalone.fixture.SdkSettings;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** The operator's routes for a tenant's keys. */
@ExtendWith(SharedServer.class)
class LostTokenIT {
  private static final byte[] DATA = random(1, 64 * 1024);

  @Test
  void aNewTokenOpensAllThatTheLostOneStored(Admin admin, Tenant lost, @TempDir Path config) {
    try (var hapax = new HapaxClient(SdkSettings.keyed(lost, config))) {
      for (BucketMode mode : BucketMode.values()) {
        hapax.createBucket(mode.toString(), mode);
        hapax.put(mode.toString(), "old", Content.ofBytes(DATA), PutOptions.NONE);
      }
      hapax.createBucket("pinned", BucketMode.SEALED);
      hapax.volumes().create("disk", MIB);
      try (Disk disk = hapax.volumes().open("disk", 8 * MIB, Server.PATIENCE)) {
        disk.write(0, ByteBuffer.wrap(DATA));
      }
    }

    JsonNode issued = admin.call("POST", keysOf(lost), "{}").expect(201).json();
    admin.call("DELETE", keysOf(lost) + "/" + idOf(lost)).expect(204);

    lost.call("GET", "/v1/buckets").expect(401);
    var renewed = new Tenant(admin.server(), issued.required("token").stringValue());
    renewed.call("DELETE", "/v1/buckets/pinned").expect(204);
    renewed.call("PUT", "/v1/buckets/pinned").expect(201);
    try (var hapax = new HapaxClient(SdkSettings.keyed(renewed, config))) {
      for (BucketMode mode : BucketMode.values()) {
        assertThat(read(hapax, mode.toString(), "old")).isEqualTo(DATA);
        hapax.put(mode.toString(), "new", Content.ofBytes(DATA), PutOptions.NONE);
      }
      try (Disk disk = hapax.volumes().open("disk", 8 * MIB, Server.PATIENCE)) {
        byte[] found = new byte[DATA.length];
        disk.read(0, ByteBuffer.wrap(found));
        assertThat(found).isEqualTo(DATA);
      }
      assertFails(
          "untrusted",
          "pinned as sealed",
          () -> hapax.put("pinned", "new", Content.ofBytes(DATA), PutOptions.NONE));
    }
  }

  @Test
  void theOperatorSeesAndLimitsKeysAsTheTenantDoes(Admin admin, Tenant tenant) {
    JsonNode issued =
        admin.call("POST", keysOf(tenant), "{'label':'ro','actions':['read']}").expect(201).json();

    var reader = new Tenant(admin.server(), issued.required("token").stringValue());
    reader.list("");
    reader.put("key", "x").expect(403);
    JsonNode listed = admin.call("GET", keysOf(tenant)).expect(200).json();
    assertThat(listed).isEqualTo(tenant.call("GET", "/v1/keys").json());
    assertThat(listed.findValuesAsString("label")).containsExactlyInAnyOrder("", "ro");
  }

  @Test
  void aWrongTenantKeyOrLimitIsRefused(Admin admin, Tenant tenant, Tenant other) {
    admin
        .call("POST", "/v1/admin/tenants/nobody/keys", "{}")
        .expectProblem(404, "not-found", "no tenant nobody");
    admin.call("POST", keysOf(tenant), "{'buckets':[]}").expectProblem(400, "invalid", "empty");
    admin
        .call("DELETE", keysOf(tenant) + "/" + idOf(other))
        .expectProblem(404, "not-found", "no such key");

    other.call("GET", "/v1/buckets").expect(200);
  }

  private static String keysOf(Tenant tenant) {
    return "/v1/admin/tenants/" + Admin.nameOf(tenant) + "/keys";
  }

  private static String idOf(Client client) {
    return client.call("GET", "/v1/identity").json().required("accessKeyId").stringValue();
  }
}
