package dev.hapax.standalone.backup;

import static dev.hapax.standalone.backup.Machine.BUCKET;
import static dev.hapax.standalone.fixture.Content.KIB;
import static dev.hapax.standalone.fixture.Content.MIB;
import static dev.hapax.standalone.fixture.Content.random;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.backup.LogRecord;
import dev.hapax.sdk.BackupOptions;
import dev.hapax.sdk.ForgetOptions;
import dev.hapax.sdk.ObjectInfo;
import dev.hapax.sdk.SnapshotInfo;
import dev.hapax.sdk.backup.store.PackFormat;
import dev.hapax.standalone.fixture.Concurrently;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** A forget at the worst moments of another machine's backup. */
@ExtendWith(SharedServer.class)
@EnabledOnOs(OS.LINUX)
class BackupRacesIT {
  private static final ForgetOptions AT_ONCE = new ForgetOptions(false, 0, Duration.ZERO);

  @TempDir Path home;
  private final List<ObjectInfo> stalled = new ArrayList<>();

  @Test
  void aBackupStartsAgainIfItsParentIsForgotten(Tenant tenant) throws IOException {
    try (Machine admin = Machine.withBucket(tenant, home);
        Machine machine = admin.other("machine", "read", "write")) {
      admin.write("b-shared", random(2, 400 * KIB));
      admin.write("c-only-in-parent", random(3, 400 * KIB));
      SnapshotInfo parent = admin.backUp(BackupOptions.NONE.withHost("other")).snapshot();
      admin.shell.run("cp -r src machine");
      machine.write("d-last", random(4, 3 * MIB));
      machine.once(
          MIB,
          () -> {
            try {
              // This keeps the pack alive, so only the log can tell that a part of it has gone.
              admin.shell.run("rm src/c-*");
              admin.backUp(BackupOptions.NONE.withHost("other"));
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
            admin.backups().forget(List.of(parent.id()), AT_ONCE);
          });

      assertThat(machine.describe(machine.restore(machine.backUp().snapshot())))
          .isEqualTo(machine.describeSource());
      assertThat(machine.notices).anyMatch(it -> it.startsWith("Starting again"));
    }
  }

  @Test
  void aBackupStartsAgainIfItIsTakenForAbandoned(Tenant tenant) throws IOException {
    try (Machine admin = Machine.withBucket(tenant, home);
        Machine machine = admin.other("machine", "read", "write")) {
      machine.write("large", random(1, 44 * MIB));
      // The forget has said so in the log, and stalls before it deletes.
      machine.once(
          40 * MIB,
          () -> {
            await().atMost(Server.PATIENCE).until(() -> !admin.objects("packs/").isEmpty());
            String run =
                admin
                    .objects("packs/")
                    .getFirst()
                    .key()
                    .replaceFirst(".*/", "")
                    .substring(0, 2 * PackFormat.RUN_BYTES);
            new Forger(admin).append(LogRecord.newBuilder().addClosedRuns(ByteString.fromHex(run)));
            stalled.addAll(admin.objects("packs/"));
          });
      SnapshotInfo snapshot = machine.backUp().snapshot();
      stalled.forEach(pack -> admin.client.delete(BUCKET, pack.key()));

      assertThat(machine.describe(machine.restore(snapshot))).isEqualTo(machine.describeSource());
      assertThat(admin.keepLast(1).freedBytes())
          .as("the rest of the first attempt")
          .isGreaterThan(10 * MIB);
    }
  }

  @Test
  void machinesBackUpAndForgetAtOnce(Tenant tenant) throws IOException {
    try (Machine admin = Machine.withBucket(tenant, home)) {
      List<Machine> machines = List.of(admin.other("a"), admin.other("b"), admin.other("c"));
      Concurrently.run(
          machines.size(),
          number -> {
            try (Machine machine = machines.get(number)) {
              for (int night = 0; night < 6; night++) {
                machine.write("file-" + night % 3, random(10L * number + night, 200 * KIB));
                SnapshotInfo snapshot =
                    machine.backUp(BackupOptions.NONE.withHost("host-" + number)).snapshot();
                machine.keepLast(1);
                assertThat(machine.describe(machine.restore(snapshot)))
                    .isEqualTo(machine.describeSource());
              }
            }
            return true;
          });

      admin.keepLast(1);
      assertThat(admin.backups().verify(100, admin.listener).snapshots()).isEqualTo(3);
      assertThat(tenant.usage("logicalBytes")).isLessThan(9 * 300 * KIB);
    }
  }
}
