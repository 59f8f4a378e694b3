package dev.hapax.standalone.upkeep;

import static dev.hapax.standalone.fixture.Content.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.shard.Directory;
import dev.hapax.sdk.BucketMode;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.PutOptions;
import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.Content;
import dev.hapax.standalone.fixture.RawConnection;
import dev.hapax.standalone.fixture.SdkSettings;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(UpkeepServer.class)
class KeyRotationIT {
  private static final byte[] X = Content.random(1, 3 * MIB);

  @Tag("contract")
  @Test
  void everyKeyChangesUnderAnUploadAndOldObjectsTokensAndPinsStillHold(
      UpkeepServer.Store store, @TempDir Path config) throws IOException {
    Admin admin = store.admin();
    Tenant tenant = store.newTenant();
    String zone = "zones/" + store.zone().name();
    byte[] later = Content.random(2, 3 * MIB);
    tenant.put("old", X).expect(201);
    try (HapaxClient sdk = new HapaxClient(SdkSettings.keyed(tenant, config))) {
      sdk.createBucket("vault", BucketMode.SEALED);
      sdk.put("vault", "old", dev.hapax.sdk.Content.ofBytes(X), PutOptions.NONE);
    }
    admin
        .call("POST", "/v1/admin/" + zone + "/reencrypt?wait=true")
        .expectProblem(400, "invalid", "rotate that first");
    long stored = admin.settledBytes();
    try (RawConnection upload = tenant.connect().beginPut("during", later.length)) {
      upload.send(Arrays.copyOf(later, MIB));
      await().atMost(Server.PATIENCE).until(() -> admin.stat("storedBytes") > stored + MIB / 2);
      admin.call("POST", "/v1/admin/" + zone + "/rotate-key").expect(200);
      admin.call("POST", "/v1/admin/tenants/" + Admin.nameOf(tenant) + "/rotate-key").expect(200);
      assertThat(admin.job("rotate-root", "").at("/figures/keysRewrapped").longValue())
          .isPositive();
      assertThat(dataKeysIn(store)).contains(0);
      assertThat(admin.job(zone + "/reencrypt", "").at("/figures/retiredBelow").longValue())
          .isEqualTo(1);
      assertThat(dataKeysIn(store)).containsOnly(1);
      upload.send(Arrays.copyOfRange(later, MIB, later.length)).reply().expect(201);
    }
    tenant.copy("copy", "old").expect(201);
    tenant.assertHolds("copy", X);
    tenant.assertHolds("during", later);
    try (HapaxClient sdk = new HapaxClient(SdkSettings.keyed(tenant, config))) {
      assertThat(SdkSettings.read(sdk, "vault", "old")).isEqualTo(X);
    }
    assertThat(admin.scrub()).isEmpty();
  }

  @Test
  void aDataKeyIsNotRetiredWhileADamagedContainerNeedsIt(UpkeepServer.Store store)
      throws IOException {
    Tenant tenant = store.newTenant();
    String zone = "/v1/admin/zones/" + store.zone().name();
    Path container =
        DamageIT.largest(store.server().containersWrittenBy(() -> tenant.put("x", X).expect(201)));
    DamageIT.flip(container, 1000);
    store.admin().call("POST", zone + "/rotate-key").expect(200);
    store
        .admin()
        .call("POST", zone + "/reencrypt?wait=true")
        .expectProblem(409, "conflict", "old keys are kept");
    DamageIT.flip(container, 1000);
    store.admin().call("POST", zone + "/reencrypt?wait=true").expect(200);
    tenant.assertHolds("x", X);
  }

  /** As the segments' own bytes say. */
  private static List<Integer> dataKeysIn(UpkeepServer.Store store) throws IOException {
    List<Integer> generations = new ArrayList<>();
    for (Path file : store.server().containers()) {
      ByteString bytes = Bytes.wrap(Files.readAllBytes(file));
      int end = bytes.size() - 8;
      Directory directory =
          Format.DIRECTORY.decode(
              bytes.substring(end - bytes.substring(end).asReadOnlyByteBuffer().getInt(), end),
              Directory.parser());
      directory.getBatchesList().stream()
          .flatMap(batch -> batch.getEntriesList().stream())
          .map(entry -> bytes.substring(entry.getOffset()))
          .filter(Format.SEGMENT::isKindOf)
          .forEach(body -> generations.add(Format.keyVersionOf(body)));
    }
    return generations;
  }
}
