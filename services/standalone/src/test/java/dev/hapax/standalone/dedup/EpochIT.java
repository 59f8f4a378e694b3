package dev.hapax.standalone.dedup;

import static dev.hapax.standalone.fixture.Content.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.Content;
import dev.hapax.standalone.fixture.Reply;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import tools.jackson.databind.JsonNode;

@Tag("contract")
@ExtendWith(SharedServer.class)
class EpochIT {
  private static final String EPOCHS = "hapax_dedup_epochs_total";
  private static final int SIZE = 4 * MIB;

  private final byte[] content = Content.random(1, SIZE);
  private final Admin admin;
  private final long entriesOfOtherZones;
  private final long epochsOfOtherZones;

  EpochIT(Admin admin) {
    this.admin = admin;
    entriesOfOtherZones = admin.stat("indexEntries");
    epochsOfOtherZones = admin.metric(EPOCHS);
  }

  @Test
  void theAdminRouteEndsAnEpoch() {
    Admin.Zone zone = admin.newZone("{'policy':'epoch'}");
    Tenant tenant = admin.newTenant(zone);
    tenant.put("old", content).expect(201);
    assertThat(bytesAdded(tenant, "same epoch")).isLessThan(SIZE / 100);
    assertThat(entries()).isPositive();

    assertThat(rotate(zone).expect(200).json().required("epochs"))
        .extracting(JsonNode::intValue)
        .containsExactly(2, 2, 2, 2);
    assertThat(entries()).isZero();
    assertThat(bytesAdded(tenant, "next epoch")).isGreaterThan(SIZE);
    tenant.assertHolds("old", content);
    tenant.assertHolds("next epoch", content);
  }

  @Test
  void anEpochEndsAfterItsChunks() {
    Tenant tenant = admin.newTenant(admin.newZone("{'policy':'epoch','epochChunks':100}"));
    tenant.put("old", content).expect(201);
    long ofOneCopy = entries();
    assertThat(bytesAdded(tenant, "next epoch")).isGreaterThan(SIZE);
    assertThat(admin.metric(EPOCHS) - epochsOfOtherZones).isGreaterThanOrEqualTo(4);
    await().atMost(Server.PATIENCE).until(() -> entries() <= ofOneCopy);
    tenant.assertHolds("old", content);
    tenant.assertHolds("next epoch", content);
  }

  @Test
  void anEpochEndsAfterItsTimeWithoutAnyUpload() {
    Tenant tenant = admin.newTenant(admin.newZone("{'policy':'epoch','epochSeconds':2}"));
    tenant.put("old", content).expect(201);
    await()
        .atMost(Server.PATIENCE)
        .until(() -> admin.metric(EPOCHS) - epochsOfOtherZones >= 4 && entries() == 0);
    tenant.assertHolds("old", content);
  }

  @Test
  void anExactZoneKeepsItsEntriesUnderNewTags() {
    Admin.Zone zone = admin.newZone();
    admin.newTenant(zone).put("old", content).expect(201);
    long entries = entries();
    long retagged = admin.metric("hapax_dedup_index_retagged_total");

    rotate(zone).expect(200);

    assertThat(admin.metric("hapax_dedup_index_retagged_total") - retagged).isEqualTo(entries);
    assertThat(entries()).isEqualTo(entries);
    JsonNode shards =
        admin.call("GET", "/v1/admin/zones/" + zone.name()).expect(200).json().required("shards");
    assertThat(shards)
        .extracting(it -> it.required("epoch").intValue())
        .containsExactly(2, 2, 2, 2);
    assertThat(shards).extracting(it -> it.required("rotating").booleanValue()).containsOnly(false);
    assertThat(shards.valueStream().mapToLong(it -> it.required("indexEntries").longValue()).sum())
        .isEqualTo(entries);
  }

  private Reply rotate(Admin.Zone zone) {
    return admin.call("POST", "/v1/admin/zones/" + zone.name() + "/rotate-epoch?wait=true");
  }

  private long entries() {
    return admin.stat("indexEntries") - entriesOfOtherZones;
  }

  private long bytesAdded(Tenant tenant, String key) {
    long before = admin.settledBytes();
    tenant.put(key, content).expect(201);
    return admin.settledBytes() - before;
  }
}
