package dev.hapax.standalone.backup;

import static dev.hapax.standalone.backup.Machine.BUCKET;
import static dev.hapax.standalone.fixture.Content.KIB;
import static dev.hapax.standalone.fixture.Content.MIB;
import static dev.hapax.standalone.fixture.Content.random;
import static dev.hapax.standalone.fixture.SdkSettings.assertFails;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.backup.Block;
import dev.hapax.protocol.backup.LogRecord;
import dev.hapax.protocol.backup.Node;
import dev.hapax.protocol.backup.PackMap;
import dev.hapax.sdk.BackupOptions;
import dev.hapax.sdk.Content;
import dev.hapax.sdk.CopyOptions;
import dev.hapax.sdk.DefaultRetention;
import dev.hapax.sdk.ForgetOptions;
import dev.hapax.sdk.ForgetResult;
import dev.hapax.sdk.KeepPolicy;
import dev.hapax.sdk.Lifecycle;
import dev.hapax.sdk.LifecycleRule;
import dev.hapax.sdk.MultipartUpload;
import dev.hapax.sdk.ObjectInfo;
import dev.hapax.sdk.PutOptions;
import dev.hapax.sdk.RetentionMode;
import dev.hapax.sdk.SnapshotFilter;
import dev.hapax.sdk.SnapshotInfo;
import dev.hapax.sdk.StoredPart;
import dev.hapax.sdk.VersionInfo;
import dev.hapax.sdk.backup.store.PackCopy;
import dev.hapax.sdk.backup.store.PackFormat;
import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A thief has a machine's token and the bucket's key. */
@ExtendWith(SharedServer.class)
@EnabledOnOs(OS.LINUX)
class RansomwareIT {
  private static final Content JUNK = Content.ofBytes("junk".getBytes(UTF_8));

  @TempDir Path home;
  private Machine owner;
  private Machine thief;
  private SnapshotInfo precious;

  @BeforeEach
  void makeOwner(Tenant tenant) throws IOException {
    owner = Machine.of(tenant, home);
  }

  @AfterEach
  void thePreciousSnapshotStillComesBack() throws IOException {
    try (Machine fresh = owner.other("fresh", "read")) {
      assertThat(fresh.describe(fresh.restore(precious))).isEqualTo(thief.describeSource());
    } finally {
      owner.close();
      thief.close();
    }
  }

  @Test
  void itsKeyCanOnlyAdd() throws IOException {
    start();
    String own = "own";
    thief.client.put(BUCKET, own, JUNK, PutOptions.NONE);
    thief.client.put(BUCKET, own, JUNK, PutOptions.NONE);

    assertFails(
        "forbidden",
        "may not delete",
        () -> thief.backups().forget(List.of(precious.id()), ForgetOptions.DEFAULT));
    assertThat(thief.objects("")).hasSize(4);
    for (ObjectInfo object : thief.objects("")) {
      assertFails("forbidden", "may not delete", () -> thief.client.delete(BUCKET, object.key()));
      assertFails(
          "forbidden",
          "replaces an object of a backup",
          () -> thief.client.put(BUCKET, object.key(), JUNK, PutOptions.NONE));
      assertFails(
          "forbidden",
          "replaces an object of a backup",
          () -> thief.client.copy(BUCKET, own, BUCKET, object.key(), CopyOptions.NONE));
    }
    String future = Limits.BACKUP_PREFIX + "log/000000000000002";
    MultipartUpload upload = thief.client.uploads().create(BUCKET, future, PutOptions.NONE);
    List<StoredPart> parts = List.of(thief.client.uploads().putPart(upload, 1, JUNK));
    thief.backUp();
    assertFails(
        "forbidden",
        "replaces an object of a backup",
        () -> thief.client.uploads().complete(upload, parts));
  }

  @Test
  void aFalseRecordMakesNoForgetDeleteIt() throws IOException {
    start();
    new Forger(thief)
        .append(
            LogRecord.newBuilder()
                .addForgotten(ByteString.fromHex(precious.id()))
                .addClosedRuns(packId().substring(0, PackFormat.RUN_BYTES)));

    assertThat(forgetAllGarbage().freedBytes()).isZero();
    assertThat(owner.list()).containsExactly(precious);
    assertThat(owner.notices).anyMatch(it -> it.contains("forgotten but not deleted"));
  }

  @Test
  void junkInTheLogOrUnderItsIdDoesNotBlockIt() throws IOException {
    start();
    var forger = new Forger(thief);
    forger.put("snapshots/000000000000000-" + precious.id(), new byte[100]);
    forger.put("snapshots/000000000000000-" + "0".repeat(32), new byte[100]);
    forger.put("log/000000000000002", new byte[100]);

    assertFails("untrusted", "record 2 cannot be read", owner::list);
    assertThat(owner.backups().accept()).isEmpty();
    forgetAllGarbage();
    assertThat(owner.list()).containsExactly(precious);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aFalseCopyOfAPackNeverReplacesTheRealOne(boolean needsMoreThanTheRealOneHas)
      throws IOException {
    start();
    var forger = new Forger(thief);
    ByteString pack = packId();
    byte[] header = PackCopy.headerFor(PackMap.newBuilder().addOffsets(0).addLengths(MIB).build());
    forger.put("packs/" + Bytes.hex(pack) + "-" + "0".repeat(32), Arrays.copyOf(header, 2 * MIB));
    if (needsMoreThanTheRealOneHas) {
      Block beyond = Block.newBuilder().setPack(pack).setOffset(900 * KIB).setLength(KIB).build();
      forger.addSnapshot(
          Forger.entry("bait", 0100644, "").setContent(Node.newBuilder().addBlocks(beyond)));
    }

    assertThat(forgetAllGarbage().freedBytes()).isZero();
    assertThat(owner.notices).anyMatch(it -> it.startsWith("Left the pack"));
  }

  @Test
  void backdatedSnapshotsUnderEarlyNamesDoNotTakeItsDay() throws IOException {
    owner.client.createBucket(BUCKET);
    thief = owner.other("thief", "read", "write");
    thief.write("thesis", random(1, KIB));
    Instant day = Instant.parse("2020-01-01T12:00:00Z");
    precious = thief.backUp(BackupOptions.NONE.withTime(day)).snapshot();
    thief.backUp();
    String early = thief.backUp().snapshot().id();
    ObjectInfo object = thief.objects("snapshots/").getLast();
    thief.client.copy(
        BUCKET,
        object.key(),
        BUCKET,
        Limits.BACKUP_PREFIX + "snapshots/000000000000000-" + early,
        CopyOptions.NONE);
    thief.backUp(BackupOptions.NONE.withTime(day.plusSeconds(1)));

    owner
        .backups()
        .forget(
            new KeepPolicy(0, 0, 7, 0, 0, 0, Duration.ZERO),
            SnapshotFilter.ALL,
            ForgetOptions.DEFAULT);
    assertThat(owner.list()).contains(precious);
  }

  @Test
  void objectLockHoldsAgainstAKeyThatMayDelete() throws IOException {
    owner.client.createBucketWithObjectLock(BUCKET);
    lockFor(1);
    start("read", "write", "delete");
    lockFor(30);
    SnapshotInfo first = precious;
    precious = thief.backUp().snapshot();

    Instant needed = versions("snapshots/").getLast().retention().orElseThrow().until();
    assertThat(versions("packs/"))
        .hasSize(2)
        .allMatch(it -> !it.retention().orElseThrow().until().isBefore(needed));
    assertThat(thief.keepLast(1).decisions().getFirst().reasons())
        .containsExactly(ForgetResult.LOCKED);
    assertThat(
            thief
                .backups()
                .forget(List.of(precious.id()), ForgetOptions.DEFAULT)
                .decisions()
                .getFirst()
                .reasons())
        .containsExactly(ForgetResult.LOCKED);
    for (VersionInfo version : versions("")) {
      assertFails(
          "locked",
          "",
          () -> thief.client.versions().delete(BUCKET, version.key(), version.versionId()));
      thief.client.put(BUCKET, version.key(), JUNK, PutOptions.NONE);
      thief.client.delete(BUCKET, version.key());
    }
    assertThat(owner.list()).containsExactly(first, precious);
    thief.backUp();
  }

  @Test
  void aLifecycleRuleLeavesBackupsAlone(Admin admin) throws IOException {
    start();
    owner.client.put(BUCKET, "ordinary", JUNK, PutOptions.NONE);
    var expired =
        new LifecycleRule.Actions(
            Optional.empty(),
            Optional.of(LocalDate.of(2020, 1, 1)),
            Optional.empty(),
            Optional.empty(),
            Optional.empty(),
            Optional.empty());
    owner
        .client
        .bucketSettings()
        .setLifecycle(
            BUCKET,
            new Lifecycle(
                List.of(new LifecycleRule("all", true, LifecycleRule.Filter.ALL, expired)), false));
    admin.job("lifecycle", "");

    assertThat(owner.client.listAll(BUCKET, "").map(ObjectInfo::key))
        .doesNotContain("ordinary")
        .hasSize(4);
  }

  private void start() throws IOException {
    start("read", "write");
  }

  private void start(String... actions) throws IOException {
    owner.client.createBucket(BUCKET);
    thief = owner.other("thief", actions);
    thief.write("thesis", random(1, 300 * KIB));
    precious = thief.backUp().snapshot();
  }

  private void lockFor(int days) {
    owner
        .client
        .bucketSettings()
        .setObjectLock(
            BUCKET, Optional.of(DefaultRetention.ofDays(RetentionMode.COMPLIANCE, days)));
  }

  private List<VersionInfo> versions(String folder) {
    return owner.client.versions().listAll(BUCKET, Limits.BACKUP_PREFIX + folder).toList();
  }

  private ByteString packId() {
    return ByteString.fromHex(
        owner.objects("packs/").stream()
            .max(Comparator.comparingLong(ObjectInfo::size))
            .orElseThrow()
            .key()
            .replaceFirst(".*/", ""));
  }

  private ForgetResult forgetAllGarbage() {
    return owner
        .backups()
        .forget(
            KeepPolicy.ofLast(1), SnapshotFilter.ALL, new ForgetOptions(false, 0, Duration.ZERO));
  }
}
