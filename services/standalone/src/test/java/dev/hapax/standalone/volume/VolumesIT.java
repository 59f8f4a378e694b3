package dev.hapax.standalone.volume;

import static dev.hapax.standalone.fixture.Content.MIB;
import static dev.hapax.standalone.fixture.Content.random;
import static dev.hapax.standalone.fixture.Content.repeating;
import static dev.hapax.standalone.fixture.SdkSettings.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.hapax.sdk.BucketInfo;
import dev.hapax.sdk.Disk;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.VolumeInfo;
import dev.hapax.sdk.Volumes;
import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.Client;
import dev.hapax.standalone.fixture.SdkSettings;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(SharedServer.class)
class VolumesIT {
  private static final int BLOCK = 4096;
  private static final byte[] IMAGE = random(1, 8 * MIB);

  @TempDir Path config;

  @Test
  void snapshotsAndClonesGoTheirOwnWaysAndAVolumeIsResizedUnderItsWriter(Tenant tenant) {
    try (var hapax = new HapaxClient(SdkSettings.keyed(tenant, config))) {
      Volumes volumes = hapax.volumes();
      volumes.create("v", 16L << 40);
      try (Disk disk = open(hapax, "v")) {
        write(disk, disk.size() - MIB, random(1, MIB));
        volumes.snapshot("v", "v@1");
        volumes.clone("v@1", "c");
        volumes.resize("v", 32L << 40, false);
        write(disk, 0, random(2, MIB));
      }
      assertThat(volumes.list())
          .extracting(VolumeInfo::name, VolumeInfo::size, VolumeInfo::written, VolumeInfo::snapshot)
          .containsExactly(
              tuple("c", 16L << 40, (long) MIB, false),
              tuple("v", 32L << 40, 2L * MIB, false),
              tuple("v@1", 16L << 40, (long) MIB, true));
      assertThat(tenant.usage("logicalBytes")).isEqualTo(4 * MIB);
      assertThat(
              tenant
                  .call("GET", "/v1/volumes?limit=1&after=c")
                  .expect(200)
                  .json()
                  .required("next")
                  .stringValue())
          .isEqualTo("v");

      assertFails("invalid", "shrinking", () -> volumes.resize("v", MIB, false));
      volumes.resize("v", MIB, true);
      volumes.delete("v@1");
      try (Disk clone = open(hapax, "c");
          Disk shrunk = open(hapax, "v")) {
        assertThat(read(clone, clone.size() - MIB, MIB)).isEqualTo(random(1, MIB));
        assertThat(read(clone, 0, MIB)).containsOnly(0);
        assertThat(read(shrunk, 0, MIB)).isEqualTo(random(2, MIB));
      }
      assertThat(tenant.usage("logicalBytes")).isEqualTo(2 * MIB);
      assertThat(hapax.buckets()).extracting(BucketInfo::name).containsExactly("files");
    }
  }

  @Test
  void smallFlushesSurviveNewWritersSnapshotsResizesAndKeys(Tenant tenant) {
    var random = new Random(1);
    byte[] model = new byte[64 * BLOCK];
    try (var hapax = new HapaxClient(SdkSettings.keyed(tenant, config))) {
      Volumes volumes = hapax.volumes();
      volumes.create("v", MIB);
      for (int round = 1; round <= 4; round++) {
        try (Disk disk = open(hapax, "v")) {
          for (int step = 0; step < 30; step++) {
            int length = BLOCK * (1 + random.nextInt(random.nextInt(8) == 0 ? 30 : 3));
            int at = BLOCK * random.nextInt(1 + (model.length - length) / BLOCK);
            byte[] bytes = step % 5 == 0 ? new byte[length] : random(random.nextInt(), length);
            System.arraycopy(bytes, 0, model, at, length);
            disk.write(at, ByteBuffer.wrap(bytes));
            if (random.nextInt(3) > 0) {
              disk.flush();
            }
            if (step == 15) {
              volumes.resize("v", (long) round * MIB, false);
            }
          }
        }
        volumes.rotateKey("v", false);
        volumes.snapshot("v", "s");

        try (Disk snapshot = open(hapax, "s")) {
          assertThat(read(snapshot, 0, model.length)).isEqualTo(model);
          long written =
              IntStream.range(0, model.length / BLOCK)
                  .filter(it ->
                      !Arrays.equals(
                          model, it * BLOCK, (it + 1) * BLOCK, new byte[BLOCK], 0, BLOCK))
                  .count();
          assertThat(volumes.list()).extracting(VolumeInfo::written).containsOnly(written * BLOCK);
        }
        volumes.delete("s");
      }
    }
  }

  @Test
  void mistakesAreRefusedByName(Tenant tenant, Admin admin) {
    try (var hapax = new HapaxClient(SdkSettings.keyed(tenant, config.resolve("1")));
        var otherKey = new HapaxClient(SdkSettings.keyed(tenant, config.resolve("2")));
        var otherTenant =
            new HapaxClient(SdkSettings.keyed(admin.newTenant(), config.resolve("3")))) {
      hapax.volumes().create("v", MIB);
      otherKey.volumes().create("w", MIB);
      otherTenant.volumes().create("x", MIB);
      assertFails("already-exists", "volume v", () -> hapax.volumes().create("v", MIB));
      assertFails("already-exists", "volume v", () -> hapax.volumes().snapshot("v", "v"));
      assertFails("invalid", "multiple of 4 KiB", () -> hapax.volumes().create("odd", 1000));
      assertFails("invalid", "name", () -> hapax.volumes().create("a/b", MIB));
      assertFails("not-found", "no volume", () -> hapax.volumes().clone("absent", "c"));
      assertFails("not-found", "no volume", () -> open(otherTenant, "v"));
      assertFails("not-found", "no volume", () -> otherTenant.volumes().delete("v"));
      try (Disk disk = open(hapax, "v")) {
        assertFails("forbidden", "hapax key import", () -> open(otherKey, "v"));
        write(disk, 0, random(1, 100));
      }
      String limited =
          tenant
              .call("POST", "/v1/keys", "{'buckets':['files']}")
              .expect(201)
              .json()
              .required("token")
              .stringValue();
      new Client(tenant.server(), limited).call("DELETE", "/v1/volumes/v").expect(403);
      tenant.call("DELETE", "/v1/buckets/+volumes/objects/v").expect(400);
    }
  }

  @Test
  void writtenBlocksCountAgainstTheQuotaAndATrimMakesRoom(Admin admin) {
    Tenant tenant = admin.newTenantWithQuota(MIB);
    try (var hapax = new HapaxClient(SdkSettings.keyed(tenant, config))) {
      hapax.volumes().create("v", 1L << 40);
      try (Disk disk = open(hapax, "v")) {
        write(disk, 0, random(1, MIB));
        assertFails("quota-exceeded", "quota", () -> hapax.volumes().snapshot("v", "s"));
        assertFails("quota-exceeded", "quota", () -> write(disk, MIB, random(2, 4096)));
        disk.zero(0, 8192);
        disk.flush();
      }
      assertThat(tenant.usage("logicalBytes")).isEqualTo(MIB - 4096);
    }
  }

  @Test
  void aSecondTenantsCopyTakesNextToNothingAndWhatIsTrimmedOrOverwrittenIsCollected(
      @TempDir Path home) throws IOException {
    try (Server server = new Server(home).start("--shards", "2")) {
      Admin admin = server.admin();
      Admin.Zone zone = admin.newZone();
      try (var first =
              new HapaxClient(SdkSettings.keyed(admin.newTenant(zone), config.resolve("1")));
          var second =
              new HapaxClient(SdkSettings.keyed(admin.newTenant(zone), config.resolve("2")))) {
        List<Disk> disks =
            Stream.of(first, second)
                .map(hapax -> {
                  hapax.volumes().create("v", 1L << 30);
                  return open(hapax, "v");
                })
                .toList();
        write(disks.get(0), 0, IMAGE);
        long one = admin.settledBytes();
        write(disks.get(1), 0, IMAGE);
        assertThat(admin.settledBytes()).isLessThan(one * 105 / 100);

        disks.get(0).zero(0, 1L << 30);
        write(disks.get(1), MIB, repeating(random(2, 4096), 7 * MIB));
        disks.forEach(Disk::close);
        admin.collect();
        assertThat(admin.settledBytes()).isLessThan(one / 4);
        assertThat(admin.scrub()).isEmpty();
        try (Disk disk = open(second, "v")) {
          assertThat(read(disk, 0, MIB)).isEqualTo(Arrays.copyOf(IMAGE, MIB));
        }
      }
    }
  }

  @Test
  void smallFlushesWriteNoContainerAndSurviveAKillAndACycle(@TempDir Path home) throws IOException {
    byte[] content = random(3, 10 * BLOCK);
    try (Server server = new Server(home).start()) {
      Tenant tenant = server.admin().newTenant();
      try (var hapax = new HapaxClient(SdkSettings.keyed(tenant, config))) {
        hapax.volumes().create("v", MIB);
        try (Disk disk = open(hapax, "v")) {
          for (int at = 0; at < content.length; at += BLOCK) {
            write(disk, at, Arrays.copyOfRange(content, at, at + BLOCK));
          }
        }
      }
      assertThat(server.containers()).isEmpty();

      server.kill();
      server.start();
      server.admin().collect();

      assertThat(server.admin().scrub()).isEmpty();
      try (var hapax = new HapaxClient(SdkSettings.of(tenant, config));
          Disk disk = open(hapax, "v")) {
        assertThat(read(disk, 0, content.length)).isEqualTo(content);
      }
    }
  }

  private static Disk open(HapaxClient hapax, String name) {
    return hapax.volumes().open(name, 8 * MIB, Server.PATIENCE);
  }

  private static void write(Disk disk, long at, byte[] bytes) {
    disk.write(at, ByteBuffer.wrap(bytes));
    disk.flush();
  }

  private static byte[] read(Disk disk, long at, int length) {
    byte[] bytes = new byte[length];
    disk.read(at, ByteBuffer.wrap(bytes));
    return bytes;
  }
}
