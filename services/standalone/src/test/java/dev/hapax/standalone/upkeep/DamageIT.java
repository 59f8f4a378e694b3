package dev.hapax.standalone.upkeep;

import static dev.hapax.standalone.fixture.Content.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.Content;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.Slow;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(UpkeepServer.class)
class DamageIT {
  private static final byte[] X = Content.random(1, 4 * MIB);

  @Test
  void aScrubNamesTheObjectsOfAFlippedByteAndAnUploadHealsThemForEveryTenant(
      UpkeepServer.Store store) throws IOException {
    Tenant first = store.newTenant();
    Tenant second = store.newTenant();
    Path container =
        largest(store.server().containersWrittenBy(() -> first.put("x", X).expect(201)));
    second.put("é/\"x\"", X).expect(201);
    second.put("sound", Content.random(2, MIB)).expect(201);
    assertThat(store.admin().scrub()).isEmpty();

    flip(container, 1000);
    assertThat(store.admin().scrub())
        .containsExactlyInAnyOrder(
            Admin.nameOf(first) + "/files/x", Admin.nameOf(second) + "/files/é/\"x\"");
    first.assertUnreadable("x", X);
    store.admin().collect();

    store.newTenant().put("again", X).expect(201);
    first.assertHolds("x", X);
    second.assertHolds("é/\"x\"", X);
    assertThat(store.admin().scrub()).isEmpty();
    assertThat(store.admin().call("GET", "/v1/admin/damaged").json().required("damaged")).isEmpty();
  }

  @Test
  void aFailedReadIsEnoughAndTheHealingNeedsNoReader(UpkeepServer.Store store) throws IOException {
    Tenant tenant = store.newTenant();
    Files.delete(largest(store.server().containersWrittenBy(() -> tenant.put("x", X).expect(201))));
    tenant.assertUnreadable("x", X);
    assertThat(store.admin().stat("damagedSegments")).isPositive();
    tenant.put("again", X).expect(201);
    await()
        .atMost(Server.PATIENCE)
        .pollInterval(Duration.ofMillis(500))
        .until(() -> store.admin().stat("damagedSegments") == 0);
    tenant.assertHolds("x", X);
  }

  @Test
  @Slow
  void aContainerThatComesBackAfterAPartialRepairIsStillUsed(UpkeepServer.Store store)
      throws IOException {
    Tenant tenant = store.newTenant();
    Path container =
        largest(store.server().containersWrittenBy(() -> tenant.put("x", X).expect(201)));
    byte[] backup = Files.readAllBytes(container);
    Files.delete(container);
    assertThat(store.admin().scrub()).hasSize(1);
    tenant.put("start", Arrays.copyOf(X, MIB / 2)).expect(201);
    assertThat(store.admin().collect().required("segmentsRebuilt").longValue()).isPositive();
    tenant.assertUnreadable("x", X);

    Files.createDirectories(container.getParent());
    Files.write(container, backup);
    assertThat(store.admin().scrub()).isEmpty();
    tenant.assertHolds("x", X);
  }

  @Test
  void aDamagedDirectoryIsWrittenAgain(UpkeepServer.Store store) throws IOException {
    Tenant tenant = store.newTenant();
    Path container =
        largest(store.server().containersWrittenBy(() -> tenant.put("x", X).expect(201)));
    flip(container, Files.size(container) - 20);
    assertThat(store.admin().job("scrub", "").at("/figures/damagedDirectories").longValue())
        .isEqualTo(1);
    assertThat(store.admin().job("scrub", "").at("/figures/damagedDirectories").longValue())
        .isZero();
    tenant.assertHolds("x", X);
  }

  @Test
  void anUnreadableRecipeStopsTheCycleBeforeItRemovesAnything(UpkeepServer.Store store)
      throws IOException {
    Tenant tenant = store.newTenant();
    tenant.put("garbage", Content.random(2, MIB)).expect(201);
    tenant.delete("garbage").expect(204);
    // So large that its page does not fit in the catalog.
    byte[] large = Content.random(3, 16 * MIB);
    tenant.put("x", large).expect(201);
    // The same again stores no chunk, so all that it writes is its recipe.
    flip(
        largest(store.server().containersWrittenBy(() -> tenant.put("broken", large).expect(201))),
        100);
    List<Path> containers = store.server().containers();
    long entries = store.admin().stat("indexEntries");

    store
        .admin()
        .call("POST", "/v1/admin/gc?wait=true", "{'graceSeconds':0}")
        .expectProblem(500, "damaged", "files/broken of tenant " + Admin.nameOf(tenant));
    assertThat(store.server().containers()).isEqualTo(containers);
    assertThat(store.admin().stat("indexEntries")).isEqualTo(entries);
    assertThat(store.admin().scrub()).containsExactly(Admin.nameOf(tenant) + "/files/broken");

    tenant.put("broken", X).expect(200);
    assertThat(store.admin().collect().required("bytesFreed").longValue()).isGreaterThan(MIB / 2);
    tenant.assertHolds("broken", X);
  }

  static Path largest(List<Path> containers) {
    return Collections.max(containers, Comparator.comparingLong(it -> it.toFile().length()));
  }

  static void flip(Path file, long at) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    bytes[(int) at] ^= 1;
    Files.write(file, bytes);
  }
}
