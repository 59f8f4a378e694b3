package dev.hapax.standalone.api;

import static dev.hapax.standalone.fixture.Content.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.Concurrently;
import dev.hapax.standalone.fixture.Content;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@Tag("contract")
@ExtendWith(SharedServer.class)
class QuotaIT {
  @Test
  void usageCountsLogicalBytesEvenOfDuplicates(Tenant tenant) {
    tenant.put("one", new byte[MIB]).expect(201);
    tenant.put("two", new byte[MIB]).expect(201);
    assertThat(tenant.usage("logicalBytes")).isEqualTo(2L * MIB);
    tenant.put("one", "12345").expect(200);
    tenant.delete("two").expect(204);
    assertThat(tenant.usage("logicalBytes")).isEqualTo(5);
    assertThat(tenant.usage("objects")).isEqualTo(1);
  }

  @Test
  void aQuotaCanBeFilledButNotPassed(Admin admin) {
    Tenant tenant = admin.newTenantWithQuota(1000);
    tenant.put("key", new byte[1000]).expect(201);
    tenant.put("more", "x").expectProblem(403, "quota-exceeded", "quota");
    tenant.putChunked("key", new byte[1001]).expectProblem(403, "quota-exceeded", "quota");
    tenant.assertHolds("key", new byte[1000]);
    tenant.put("key", new byte[999]).expect(200);
    tenant.put("more", "x").expect(201);
  }

  @Test
  void concurrentUploadsCannotPassItTogether(Admin admin) {
    Tenant tenant = admin.newTenantWithQuota(35_000);
    List<Integer> statuses =
        Concurrently.run(16, it -> tenant.put("key-" + it, Content.random(it, 10_000)).status());
    assertThat(statuses).containsOnly(201, 403).filteredOn(it -> it == 201).hasSize(3);
    assertThat(tenant.usage("logicalBytes")).isEqualTo(30_000);
  }
}
