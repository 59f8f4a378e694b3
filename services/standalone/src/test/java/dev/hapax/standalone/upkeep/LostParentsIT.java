package dev.hapax.standalone.upkeep;

import static dev.hapax.standalone.fixture.Content.MIB;
import static dev.hapax.standalone.fixture.Content.edited;
import static dev.hapax.standalone.fixture.Content.random;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hapax.sdk.Content;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.PutOptions;
import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.RawConnection;
import dev.hapax.standalone.fixture.SdkSettings;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Whatever happens to an upload's parent, the upload succeeds and reads back. */
@ExtendWith(UpkeepServer.class)
class LostParentsIT {
  private static final byte[] FIRST = random(1, 4 * MIB);
  private static final byte[] SECOND = edited(FIRST, 2);

  @Test
  void theParentIsDeletedAndCollectedHalfWay(UpkeepServer.Store store) throws IOException {
    Tenant tenant = store.newTenant();

    putSecondAround(
        store,
        tenant,
        () -> {
          tenant.delete("v1").expect(204);
          store.admin().collect();
          assertThat(store.storedBytes()).as("what the hold keeps").isBetween(1L * MIB, 3L * MIB);
        });

    store.admin().collect();
    tenant.assertHolds("v2", SECOND);
    assertThat(store.admin().scrub()).isEmpty();
  }

  @Test
  void theKeysAreRotatedHalfWay(UpkeepServer.Store store) throws IOException {
    Admin admin = store.admin();
    Tenant tenant = store.newTenant();
    String zone = "zones/" + store.zone().name();

    putSecondAround(
        store,
        tenant,
        () -> {
          admin.call("POST", "/v1/admin/" + zone + "/rotate-key").expect(200);
          admin
              .call("POST", "/v1/admin/tenants/" + Admin.nameOf(tenant) + "/rotate-key")
              .expect(200);
          admin.job(zone + "/reencrypt", "");
        });

    tenant.assertHolds("v2", SECOND);
    byte[] third = edited(SECOND, 3);
    long before = store.storedBytes();
    tenant.put("v3", third).expect(201);
    assertThat(store.storedBytes() - before).isLessThan(MIB / 2);
    tenant.assertHolds("v3", third);
  }

  @Test
  void aSealedBucketsParentOutlivesItsClientKey(UpkeepServer.Store store, @TempDir Path config) {
    try (var sdk = new HapaxClient(SdkSettings.keyed(store.newTenant(), config))) {
      sdk.createBucket("vault");
      sdk.put("vault", "v1", Content.ofBytes(FIRST), PutOptions.NONE);
      sdk.put("vault", "v2", Content.ofBytes(SECOND), PutOptions.NONE);
      assertThat(sdk.bucketKeys().rotate("vault", false).failures()).isEmpty();
      sdk.delete("vault", "v1");
      store.admin().collect();
      byte[] third = edited(SECOND, 3);

      sdk.put("vault", "v3", Content.ofBytes(third), PutOptions.NONE);

      assertThat(store.storedBytes()).isLessThan(5 * MIB);
      assertThat(SdkSettings.read(sdk, "vault", "v2")).isEqualTo(SECOND);
      assertThat(SdkSettings.read(sdk, "vault", "v3")).isEqualTo(third);
    }
  }

  @Test
  void damageInTheParentIsNotInherited(UpkeepServer.Store store) throws IOException {
    Tenant tenant = store.newTenant();
    List<Path> containers =
        store.server().containersWrittenBy(() -> tenant.put("v1", FIRST).expect(201));
    DamageIT.flip(DamageIT.largest(containers), 1000);

    tenant.put("v2", SECOND).expect(201);

    tenant.assertHolds("v2", SECOND);
    assertThat(store.admin().scrub()).containsExactly(Admin.nameOf(tenant) + "/files/v1");
  }

  @Test
  void aScrubNamesTheVersionsThatCopyFromLostChunks(UpkeepServer.Store store) throws IOException {
    Tenant tenant = store.newTenant();
    List<Path> containers =
        store.server().containersWrittenBy(() -> tenant.put("db", FIRST).expect(201));
    tenant.put("db", SECOND);
    Files.delete(DamageIT.largest(containers));

    assertThat(store.admin().scrub()).containsExactly(Admin.nameOf(tenant) + "/files/db");
    tenant.assertUnreadable("db", SECOND);

    tenant.put("db", SECOND);
    tenant.assertHolds("db", SECOND);
    assertThat(store.admin().scrub()).isEmpty();
  }

  /** Runs the action once the first half of the second version has been stored as deltas. */
  private static void putSecondAround(UpkeepServer.Store store, Tenant tenant, Runnable action)
      throws IOException {
    tenant.put("v1", FIRST).expect(201);
    long before = store.storedBytes();
    try (RawConnection upload = tenant.connect().beginPut("v2", SECOND.length)) {
      upload.send(Arrays.copyOf(SECOND, 2 * MIB));
      await().atMost(Server.PATIENCE).until(() -> store.admin().stat("storedBytes") > before);
      assertThat(store.storedBytes()).isLessThan(before + MIB / 2);
      action.run();
      upload.send(Arrays.copyOfRange(SECOND, 2 * MIB, SECOND.length)).reply().expect(201);
    }
  }
}
