package dev.hapax.standalone.backup;

import static dev.hapax.standalone.backup.Machine.BUCKET;
import static dev.hapax.standalone.fixture.Content.KIB;
import static dev.hapax.standalone.fixture.Content.MIB;
import static dev.hapax.standalone.fixture.Content.edited;
import static dev.hapax.standalone.fixture.Content.joined;
import static dev.hapax.standalone.fixture.Content.random;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.backup.Block;
import dev.hapax.sdk.BackupBuckets;
import dev.hapax.sdk.BackupOptions;
import dev.hapax.sdk.BackupResult;
import dev.hapax.sdk.BucketMode;
import dev.hapax.sdk.SnapshotInfo;
import dev.hapax.sdk.backup.store.BackupBucket;
import dev.hapax.sdk.backup.store.Edit;
import dev.hapax.sdk.backup.store.Packs;
import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A backup tells the enclave where each changed file was in the snapshot before. */
@ExtendWith(SharedServer.class)
@EnabledOnOs(OS.LINUX)
class BackupDeltasIT {
  @TempDir Path home;

  @Test
  void editedFilesAddLittleAlsoAfterAForgetHasRewrittenTheirPacks(Admin admin, Tenant tenant)
      throws IOException {
    try (Machine machine = Machine.withBucket(tenant, home)) {
      for (int i = 0; i < 100; i++) {
        machine.write("file-" + i, random(i, 20 * KIB));
      }
      machine.write("large", random(-1, 6 * MIB));
      machine.write("short-lived", random(-2, 10 * MIB));
      machine.backUp();
      long first = admin.settledBytes();

      editAll(2);
      // It moves all other files to new places in the pack.
      machine.write("a-new-file", random(-3, MIB));
      assertThat(machine.backUp().addedBytes()).isGreaterThan(18L * MIB);
      Files.delete(home.resolve("src/short-lived"));
      machine.backUp();
      assertThat(machine.keepLast(1).freedBytes()).isGreaterThan(27L * MIB);
      editAll(3);
      SnapshotInfo last = machine.backUp().snapshot();

      assertThat(admin.settledBytes() - first).isLessThan(3 * MIB);
      assertThat(machine.describe(machine.restore(last))).isEqualTo(machine.describeSource());
    }
  }

  @Test
  void aCommandsOutputIsFollowedAsItGrows(Admin admin, Tenant tenant) throws IOException {
    byte[] dump = random(1, 8 * MIB);
    var command = new ProcessBuilder("cat", home.resolve("src/dump").toString());
    try (Machine machine = Machine.withBucket(tenant, home)) {
      machine.write("dump", dump);
      machine.backups().createFromCommand("dump", command, BackupOptions.NONE, machine.listener);
      long first = admin.settledBytes();

      byte[] later = joined(random(2, 40 * KIB), edited(dump, 3));
      machine.write("dump", later);
      BackupResult result =
          machine
              .backups()
              .createFromCommand("dump", command, BackupOptions.NONE, machine.listener);

      assertThat(admin.settledBytes() - first).isLessThan(MIB);
      assertThat(machine.restore(result.snapshot()).resolve("dump")).hasBinaryContent(later);
    }
  }

  @Test
  void aClientEncryptedBucketGetsOnlyTheChangedChunksOfTheChangedBlocks(Admin admin, Tenant tenant)
      throws IOException {
    try (Machine machine = Machine.of(tenant, home)) {
      machine.client.createBucket(BUCKET, BucketMode.CLIENT_ENCRYPTED);
      byte[] large = random(1, 8 * MIB);
      machine.write("large", large);
      machine.backUp();
      long first = admin.settledBytes();

      large[MIB]++;
      large[6 * MIB]++;
      machine.write("large", large);
      BackupResult result = machine.backUp();

      assertThat(result.addedBytes()).isBetween(512L * KIB, 5L * MIB);
      assertThat(admin.settledBytes() - first).isLessThan(300 * KIB);
      assertThat(machine.restore(result.snapshot()).resolve("large")).hasBinaryContent(large);
    }
  }

  /** Hints show the host which packs held the changed files. */
  @ParameterizedTest
  @CsvSource({"exact,SEALED,1", "epoch,SEALED,0", "exact,CLIENT_ENCRYPTED,0"})
  void hintsAreSentOnlyIfTheyWouldBeUsed(String policy, BucketMode mode, int expected, Admin admin)
      throws IOException {
    Tenant tenant = admin.newTenant(admin.newZone("{'policy':'" + policy + "'}"));
    try (Machine machine = Machine.of(tenant, home)) {
      machine.client.createBucket(BUCKET, mode);
      List<Object> sent = new ArrayList<>();
      BackupBucket bucket = recordingHints(BackupBuckets.of(machine.client, BUCKET), sent);
      Block earlier = Block.newBuilder().setPack(Bytes.randomId()).setLength(KIB).build();
      new Packs(bucket).add(earlier.getPack(), random(1, KIB), KIB, List.of());

      new Packs(bucket)
          .add(Bytes.randomId(), random(2, KIB), KIB, List.of(new Edit(0, KIB, earlier)));

      assertThat(sent).hasSize(expected);
    }
  }

  private static BackupBucket recordingHints(BackupBucket bucket, List<Object> sent) {
    return (BackupBucket)
        Proxy.newProxyInstance(
            BackupBucket.class.getClassLoader(),
            new Class<?>[] {BackupBucket.class},
            (_, method, arguments) -> {
              if (method.getName().equals("add") && arguments[3] instanceof List<?> hints) {
                sent.addAll(hints);
              }
              return method.invoke(bucket, arguments);
            });
  }

  private void editAll(int seed) throws IOException {
    List<Path> files;
    try (Stream<Path> all = Files.list(home.resolve("src"))) {
      files = all.toList();
    }
    for (Path file : files) {
      Files.write(file, edited(Files.readAllBytes(file), seed));
    }
  }
}
