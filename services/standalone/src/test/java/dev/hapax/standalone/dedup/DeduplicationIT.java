package dev.hapax.standalone.dedup;

import static dev.hapax.standalone.fixture.Content.KIB;
import static dev.hapax.standalone.fixture.Content.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.Concurrently;
import dev.hapax.standalone.fixture.Content;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@Tag("contract")
@ExtendWith(SharedServer.class)
class DeduplicationIT {
  private static final String CHUNKS = "hapax_dedup_chunks_total";
  private static final String LOOKUPS = "hapax_dedup_index_lookups_total";
  private static final int SIZE = 20 * MIB;

  private final byte[] content = Content.random(1, SIZE);

  @Test
  void fourShardsIndexAChunkOnceForEachSenderUnderConcurrentUploads(Admin admin) {
    Admin.Zone zone = admin.newZone();
    List<Tenant> tenants = Stream.generate(() -> admin.newTenant(zone)).limit(5).toList();
    List<Long> before = entriesByShard(admin);
    long entriesBefore = admin.stat("indexEntries");
    Concurrently.run(tenants.size(), it -> tenants.get(it).put("key", content).expect(201));
    List<Long> after = entriesByShard(admin);

    // Random content repeats no chunk, so one upload offers each chunk of it exactly once.
    long storedBefore = admin.settledBytes();
    // An offer counts twice if its transaction is aborted, so the smallest count is the true one.
    long chunks = tenants.stream().mapToLong(it -> chunksOffered(admin, it)).min().orElseThrow();

    assertThat(admin.settledBytes() - storedBefore).isLessThan(SIZE / 20);
    assertThat(chunks).isBetween((long) SIZE / (64 * KIB), (long) SIZE / (16 * KIB));
    // One is shared and names the first sender. Each of the others has a private one.
    assertThat(admin.stat("indexEntries") - entriesBefore).isEqualTo(tenants.size() * chunks);
    assertThat(entriesByShard(admin)).hasSize(4).isEqualTo(after);
    for (int shard = 0; shard < 4; shard++) {
      assertThat(after.get(shard) - before.get(shard)).isBetween(5 * chunks / 8, 5 * chunks / 2);
    }
    tenants.forEach(it -> it.assertHolds("key", content));
  }

  @Test
  void aSecondTenantAddsUnderOnePercentAndAnotherZoneSharesNothing(Admin admin) {
    Admin.Zone zone = admin.newZone();
    assertThat(bytesAdded(admin, admin.newTenant(zone), content)).isGreaterThan(SIZE);
    assertThat(bytesAdded(admin, admin.newTenant(zone), content)).isLessThan(SIZE / 100);
    assertThat(bytesAdded(admin, admin.newTenant(), content)).isGreaterThan(SIZE);
  }

  @Test
  void shiftedContentIsStillShared(Admin admin, Tenant tenant) {
    tenant.put("original", content).expect(201);
    // Each zone cuts by its own key, so chance decides after how many chunks the cuts meet again.
    assertThat(bytesAdded(admin, tenant, Arrays.copyOfRange(content, 1001, SIZE)))
        .isLessThan(SIZE / 10);
  }

  @Test
  void hotDuplicatesCauseNoLookUp(Admin admin, Tenant tenant) {
    long cold = admin.metric(LOOKUPS);
    tenant.put("key", content).expect(201);
    tenant.put("key", content).expect(200);
    long warm = admin.metric(LOOKUPS);
    long offered = admin.metric(CHUNKS);
    tenant.put("key", content).expect(200);

    assertThat(warm).isGreaterThan(cold);
    assertThat(admin.metric(CHUNKS)).isGreaterThan(offered);
    assertThat(admin.metric(LOOKUPS)).isEqualTo(warm);
  }

  private long chunksOffered(Admin admin, Tenant tenant) {
    long before = admin.metric(CHUNKS);
    tenant.put("again", content).expect(201);
    return admin.metric(CHUNKS) - before;
  }

  private static long bytesAdded(Admin admin, Tenant tenant, byte[] body) {
    long before = admin.settledBytes();
    tenant.put("key", body).expect(201);
    tenant.assertHolds("key", body);
    return admin.settledBytes() - before;
  }

  private static List<Long> entriesByShard(Admin admin) {
    return admin
        .stats()
        .required("shards")
        .valueStream()
        .map(it -> it.required("indexEntries").longValue())
        .toList();
  }
}
