package dev.hapax.standalone.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.RawConnection;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@Tag("contract")
@ExtendWith(SharedServer.class)
class BucketsIT {
  @Test
  void aBucketIsMadeOnceAndDeletedOnlyWhenEmpty(Tenant tenant) {
    tenant.put("key", "text").expect(201);
    tenant.call("PUT", Tenant.BUCKET).expect(200);
    tenant.call("PUT", "/v1/buckets/another", "{'mode':'gateway'}").expect(201);
    assertThat(buckets(tenant)).containsExactly("another", "files");
    tenant.call("DELETE", Tenant.BUCKET).expectProblem(409, "bucket-not-empty", "");
    tenant.delete("key").expect(204);
    tenant.call("DELETE", Tenant.BUCKET).expect(204);
    assertThat(buckets(tenant)).containsExactly("another");
    tenant.put("key", "text").expectProblem(404, "no-such-bucket", "files");
  }

  @Test
  void anUploadIntoABucketDeletedMeanwhileFails(Tenant tenant) throws IOException {
    try (RawConnection upload = tenant.connect().beginPut("key", 4)) {
      tenant.call("DELETE", Tenant.BUCKET).expect(204);
      upload.send("text").reply().expectProblem(404, "no-such-bucket", "files");
    }
    assertThat(tenant.usage("objects")).isZero();
  }

  @Test
  void tenantsOfOneZoneSeeNothingOfEachOther(Admin admin) {
    Admin.Zone zone = admin.newZone();
    Tenant owner = admin.newTenant(zone);
    owner.call("PUT", "/v1/buckets/private").expect(201);
    owner.put("key", "mine").expect(201);
    // Enough of them that some share the owner's catalog partition.
    for (int i = 0; i < 8; i++) {
      Tenant other = admin.newTenant(zone);
      assertThat(buckets(other)).containsExactly("files");
      assertThat(other.keys("")).isEmpty();
      assertThat(other.usage("logicalBytes")).isZero();
      other.call("GET", "/v1/buckets/private/objects").expect(404);
      other.get("key").expect(404);
      other.put("key", "theirs").expect(201);
    }
    owner.assertHolds("key", "mine");
  }

  private static List<String> buckets(Tenant tenant) {
    return tenant.call("GET", "/v1/buckets").expect(200).json().findValuesAsString("name");
  }
}
