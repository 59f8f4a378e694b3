package dev.hapax.standalone.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.protocol.Limits;
import dev.hapax.sdk.BackupListener;
import dev.hapax.sdk.BackupOptions;
import dev.hapax.sdk.Backups;
import dev.hapax.sdk.ForgetOptions;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.KeepPolicy;
import dev.hapax.sdk.PutOptions;
import dev.hapax.sdk.RestoreOptions;
import dev.hapax.sdk.SnapshotFilter;
import dev.hapax.sdk.Snapshots;
import dev.hapax.standalone.fixture.Checkout;
import dev.hapax.standalone.fixture.Folders;
import dev.hapax.standalone.fixture.SdkSettings;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Shell;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The first format of backups opens, whole, and can be built on. */
@ExtendWith(SharedServer.class)
@EnabledOnOs(OS.LINUX)
class FrozenBackupsIT {
  @TempDir Path home;

  @Test
  void theyAreReadRestoredAndBuiltOn(Tenant tenant) throws IOException {
    var shell = new Shell(home);
    shell.run("tar -xzf " + Checkout.ROOT.resolve("compatibility/backups-1.tar.gz"));
    try (var client = new HapaxClient(SdkSettings.keyed(tenant, home.resolve("config")))) {
      client.createBucket("old");
      Path objects = home.resolve("objects");
      for (Path file : Folders.files(objects)) {
        client.putFile(
            "old", Limits.BACKUP_PREFIX + objects.relativize(file), file, PutOptions.NONE);
      }
      Backups backups = client.backups("old");
      assertThat(BackupContents.of(backups))
          .isNotEmpty()
          .isEqualTo(Files.readAllLines(home.resolve("contents.txt")));

      Snapshots snapshots = backups.snapshots();
      snapshots.restore(
          snapshots.list(SnapshotFilter.ALL).getFirst(),
          home.resolve("copy"),
          RestoreOptions.only("many", "twin", "large", "sparse"),
          BackupListener.NONE);
      assertThat(shell.run("cd copy/home/sample; stat -c %h twin; du -k sparse"))
          .matches("3\n\\d{1,3}\tsparse\n");

      BackupOptions options =
          BackupOptions.NONE.withHost("sample").withLogicalPath(Path.of("/home/sample"));
      assertThat(
              backups
                  .create(List.of(home.resolve("copy/home/sample")), options, BackupListener.NONE)
                  .addedBytes())
          .as("blocks are still cut alike")
          .isLessThan(128 * 1024);
      assertThat(
              backups
                  .forget(KeepPolicy.ofLast(1), SnapshotFilter.ALL, ForgetOptions.DEFAULT)
                  .freedBytes())
          .isPositive();
      assertThat(backups.verify(100, BackupListener.NONE).snapshots()).isEqualTo(2);
    }
  }
}
