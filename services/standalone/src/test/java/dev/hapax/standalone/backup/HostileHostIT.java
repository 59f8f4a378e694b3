package dev.hapax.standalone.backup;

import static dev.hapax.standalone.backup.Machine.BUCKET;
import static dev.hapax.standalone.fixture.Content.KIB;
import static dev.hapax.standalone.fixture.Content.random;
import static dev.hapax.standalone.fixture.SdkSettings.assertFails;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.sdk.BucketMode;
import dev.hapax.sdk.ClientKeys;
import dev.hapax.sdk.ClientSettings;
import dev.hapax.sdk.CopyOptions;
import dev.hapax.sdk.ForgetOptions;
import dev.hapax.sdk.ObjectInfo;
import dev.hapax.sdk.SnapshotFilter;
import dev.hapax.sdk.SnapshotInfo;
import dev.hapax.standalone.fixture.SdkSettings;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/**
 * A host can delete, hide and bring back objects. These tests do so with the tenant's own token.
 */
@ExtendWith(SharedServer.class)
@EnabledOnOs(OS.LINUX)
class HostileHostIT {
  @TempDir Path home;
  private Tenant tenant;
  private Machine machine;
  private final List<SnapshotInfo> snapshots = new ArrayList<>();

  @BeforeEach
  void makeThreeSnapshots(Tenant own) throws IOException {
    tenant = own;
    machine = Machine.withBucket(tenant, home);
    for (int night = 0; night < 3; night++) {
      machine.write("file", random(night, KIB));
      snapshots.add(machine.backUp().snapshot());
    }
  }

  @AfterEach
  void stop() {
    machine.close();
  }

  @Test
  void aDroppedSnapshotIsCaughtEvenByANewMachine() throws IOException {
    delete("snapshots/", 1);

    assertEveryCommandRefuses("lack the snapshot " + snapshots.get(1).id());
    try (Machine fresh = machine.other("fresh", "read");
        Machine later = machine.other("later", "read")) {
      assertFails("untrusted", "lack the snapshot", fresh::list);
      assertThat(fresh.backups().accept()).containsExactly(snapshots.get(1).id());
      assertThat(fresh.list()).containsExactly(snapshots.get(0), snapshots.get(2));
      assertFails("untrusted", "lack the snapshot", later::list);

      assertThat(machine.backups().accept()).containsExactly(snapshots.get(1).id());
      assertThat(later.list()).isEqualTo(fresh.list()).isEqualTo(machine.list());
    }
  }

  @Test
  void aSwappedSnapshotIsCaught() {
    List<ObjectInfo> objects = machine.objects("snapshots/");
    machine.client.copy(
        BUCKET, objects.get(0).key(), BUCKET, objects.get(2).key(), CopyOptions.NONE);

    assertFails(
        "damaged",
        "not the one that the log names",
        () -> machine.backups().snapshots().latest(SnapshotFilter.ALL));
    assertFails(
        "damaged", "not the one that the log names", () -> machine.restore(snapshots.get(2)));
    assertFails("damaged", "forget it by its id", () -> machine.keepLast(1));
    machine.backups().forget(List.of(snapshots.get(2).id()), ForgetOptions.DEFAULT);
    assertThat(machine.list()).isEqualTo(snapshots.subList(0, 2));
  }

  @Test
  void aRollbackIsCaughtUntilItIsAccepted() throws IOException {
    delete("log/", 2);
    delete("snapshots/", 2);

    assertEveryCommandRefuses("older than this profile has seen");
    assertThat(machine.backups().accept()).containsExactly(snapshots.get(2).id());
    assertThat(machine.describe(machine.restore(machine.backUp().snapshot())))
        .isEqualTo(machine.describeSource());
    assertThat(machine.list()).hasSize(3);
  }

  @Test
  void aHistoryThatGoesOnFromAnOlderStateIsCaught() throws IOException {
    delete("log/", 2);
    try (Machine fooled = machine.other("fooled", "read", "write")) {
      fooled.write("file", random(9, KIB));
      fooled.backUp();
      fooled.backUp();
    }

    assertEveryCommandRefuses("record 3 of the log is missing or another one");
    assertThat(machine.backups().accept()).isEmpty();
    assertThat(machine.list()).hasSize(5).containsAll(snapshots);
  }

  @Test
  void anExportCarriesWhatTheProfileHasSeen() throws IOException {
    ClientSettings replacement = SdkSettings.of(tenant, home.resolve("replacement"));
    new ClientKeys(replacement)
        .importFrom(new ClientKeys(machine.settings).export().getBytes(UTF_8));
    delete("log/", 2);
    delete("snapshots/", 2);

    try (var other = new Machine(home, replacement)) {
      assertFails("untrusted", "older than this profile has seen", other::list);
    }
  }

  @Test
  void snapshotsOutliveTheirWholeLog() throws IOException {
    machine.objects("log/").forEach(it -> machine.client.delete(BUCKET, it.key()));

    assertThat(machine.backups().accept()).isEmpty();
    assertThat(machine.list()).isEqualTo(snapshots);
    machine.keepLast(1);
    assertThat(machine.describe(machine.restore(snapshots.get(2))))
        .isEqualTo(machine.describeSource());
  }

  @Test
  void aGatewayBucketTakesNoBackups() {
    machine.client.createBucket("open", BucketMode.GATEWAY);
    assertFails("invalid", "the operator can read", () -> machine.client.backups("open"));
  }

  private void delete(String folder, int index) {
    machine.client.delete(BUCKET, machine.objects(folder).get(index).key());
  }

  private void assertEveryCommandRefuses(String cause) {
    assertFails("untrusted", cause, machine::list);
    assertFails("untrusted", cause, machine::backUp);
    assertFails("untrusted", cause, () -> machine.keepLast(1));
    assertFails(
        "untrusted",
        "hapax backup accept " + BUCKET,
        () -> machine.backups().verify(0, machine.listener));
  }
}
