package dev.hapax.standalone.backup;

import static dev.hapax.standalone.backup.Machine.BUCKET;
import static dev.hapax.standalone.fixture.Content.KIB;
import static dev.hapax.standalone.fixture.Content.MIB;
import static dev.hapax.standalone.fixture.Content.random;
import static dev.hapax.standalone.fixture.SdkSettings.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.hapax.protocol.backup.LogRecord;
import dev.hapax.protocol.backup.LogState;
import dev.hapax.sdk.BackupBuckets;
import dev.hapax.sdk.BackupResult;
import dev.hapax.sdk.ForgetOptions;
import dev.hapax.sdk.ForgetResult;
import dev.hapax.sdk.KeepPolicy;
import dev.hapax.sdk.RestoreOptions;
import dev.hapax.sdk.SnapshotFilter;
import dev.hapax.sdk.SnapshotInfo;
import dev.hapax.sdk.Snapshots;
import dev.hapax.sdk.backup.store.Log;
import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.Relay;
import dev.hapax.standalone.fixture.SdkSettings;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** What a backup reads, sends and is charged. */
@ExtendWith(SharedServer.class)
@EnabledOnOs(OS.LINUX)
class BackupCostIT {
  @TempDir Path home;

  @Test
  void aNightCostsOnlyItsChanges(Server server, Tenant tenant) throws Exception {
    try (var relay = new Relay(server);
        var machine =
            new Machine(
                home,
                SdkSettings.keyed(tenant, home.resolve("config")).with("HAPAX_URL", relay.url()))) {
      machine.client.createBucket(BUCKET);
      for (int i = 0; i < 1000; i++) {
        machine.write("folder-" + i % 10 + "/file-" + i, random(i, 3000));
      }
      Path large = machine.write("large", random(-1, 24 * MIB));
      // A file that has just changed is read again in any case.
      Thread.sleep(Duration.ofMillis(3100));
      machine.backUp();
      long first = tenant.usage("logicalBytes");

      relay.mend();
      assertThat(machine.backUp().filesRead()).isZero();
      assertThat(relay.bytesSent()).isLessThan(20 * KIB);
      assertThat(tenant.usage("logicalBytes") - first).isLessThan(2 * KIB);

      machine.shell.run(
          "touch -r src/folder-1/file-1 time; printf x | dd of=src/folder-1/file-1 conv=notrunc; touch -r time src/folder-1/file-1");
      assertThat(machine.backUp().filesRead())
          .as("after an edit that keeps size and time")
          .isEqualTo(1);

      machine.shell.run("mv src/folder-2 src/moved; cp src/large src/copy");
      assertThat(machine.backUp().addedBytes()).isLessThan(100 * KIB);

      machine.shell.run(
          "(head -c 9000000 src/copy; echo inserted; tail -c +9000001 src/copy) > " + large);
      relay.mend();
      SnapshotInfo last = machine.backUp().snapshot();
      assertThat(relay.bytesSent()).isLessThan(5 * MIB);
      assertThat(machine.describe(machine.restore(last))).isEqualTo(machine.describeSource());
    }
  }

  @Test
  void anInterruptedRunShowsNothingAndResumes(Tenant tenant) throws IOException {
    try (Machine machine = Machine.withBucket(tenant, home)) {
      machine.write("large", random(1, 48 * MIB));
      machine.once(
          40 * MIB,
          () -> {
            await().atMost(Server.PATIENCE).until(() -> !machine.objects("packs/").isEmpty());
            throw new IllegalStateException("interrupted");
          });
      assertThatThrownBy(machine::backUp).hasMessage("interrupted");
      assertThat(machine.list()).isEmpty();
      assertThat(machine.keepLast(1).freedBytes()).isZero();
      machine.shell.run("echo torn >> config/hapax/default/backups/*");

      BackupResult resumed = machine.backUp();
      assertThat(resumed.addedBytes()).isBetween(15L * MIB, 19L * MIB);
      assertThat(machine.describe(machine.restore(resumed.snapshot())))
          .isEqualTo(machine.describeSource());
      assertThat(home.resolve("config/hapax/default/backups")).isEmptyDirectory();
    }
  }

  @Test
  void forgettingGivesTheSpaceBackEvenUnderAReader(Tenant tenant) throws IOException {
    try (Machine machine = Machine.withBucket(tenant, home)) {
      for (int i = 0; i < 100; i++) {
        machine.write("file-" + i, random(i, 50 * KIB));
      }
      machine.backUp();
      machine.shell.run("rm src/file-*[1-7]");
      SnapshotInfo kept = machine.backUp().snapshot();
      Snapshots before = machine.backups().snapshots();
      assertThat(before.root(kept).children()).hasSize(30);
      Snapshots unread = machine.backups().snapshots();
      long used = tenant.usage("logicalBytes");

      ForgetResult planned =
          machine
              .backups()
              .forget(
                  KeepPolicy.ofLast(1),
                  SnapshotFilter.ALL,
                  new ForgetOptions(true, 5, Duration.ZERO));
      assertThat(tenant.usage("logicalBytes")).isEqualTo(used);
      assertThat(machine.keepLast(1).freedBytes())
          .isEqualTo(planned.freedBytes())
          .isGreaterThan(3 * MIB);
      assertThat(tenant.usage("logicalBytes")).isLessThan(33 * 50 * KIB);
      assertThat(unread.list(SnapshotFilter.ALL)).containsExactly(kept);
      before.restore(kept, home.resolve("target"), RestoreOptions.ALL, machine.listener);
      assertThat(machine.describe(home.resolve("target"))).isEqualTo(machine.describeSource());

      machine.backups().forget(List.of(kept.id()), ForgetOptions.DEFAULT);
      assertThat(machine.objects("packs/")).isEmpty();
      assertThat(machine.objects("snapshots/")).isEmpty();
    }
  }

  @Test
  void tenantsShareFilesAndTheHostSeesNoNameOrSize(Server server, Admin admin) throws IOException {
    Admin.Zone zone = admin.newZone();
    try (Machine one = Machine.withBucket(admin.newTenant(zone), home.resolve("one"));
        Machine other = Machine.withBucket(admin.newTenant(zone), home.resolve("other"))) {
      for (int i = 0; i < 400; i++) {
        one.write("tell-tale-" + i, random(i, 12_000 + i));
        other.write("tell-tale-" + (i * 7 % 400), random(i, 12_000 + i));
      }
      long empty = admin.settledBytes();
      one.backUp();
      long first = admin.settledBytes();
      other.backUp();

      assertThat(admin.settledBytes() - first)
          .as("the same files in another order")
          .isLessThan((first - empty) / 20);
      assertThat(one.objects("packs/")).hasSize(2).allMatch(it -> it.size() % (4 * KIB) == 0);
      assertThat(one.shell.run("grep -rlsF tell-tale- " + server.data() + " || true")).isEmpty();
    }
  }

  @Test
  void aNewMachineNeedsOnlyTheLogSinceItsLastCheckpoint(Tenant tenant) throws IOException {
    try (Machine machine = Machine.withBucket(tenant, home)) {
      machine.write("file", random(1, KIB));
      SnapshotInfo snapshot = machine.backUp().snapshot();
      var log = new Log(BackupBuckets.of(machine.client, BUCKET));
      LogState state = log.readFromCheckpoint();
      while (state.getNumber() < 260) {
        state = log.append(state, LogRecord.getDefaultInstance()).orElseThrow();
      }
      assertThat(machine.list()).containsExactly(snapshot);
      machine.client.delete(BUCKET, machine.objects("log/").get(100).key());

      try (Machine fresh = machine.other("fresh", "read")) {
        assertThat(fresh.list()).containsExactly(snapshot);
        machine.client.delete(BUCKET, machine.objects("snapshots/").getFirst().key());
        assertFails("untrusted", "lack the snapshot " + snapshot.id(), fresh::list);
      }
    }
  }
}
