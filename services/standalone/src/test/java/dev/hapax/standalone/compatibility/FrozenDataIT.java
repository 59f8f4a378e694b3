package dev.hapax.standalone.compatibility;

import static dev.hapax.standalone.compatibility.Site.DEFAULT;
import static dev.hapax.standalone.fixture.Content.KIB;
import static dev.hapax.standalone.fixture.Content.MIB;
import static dev.hapax.standalone.fixture.Content.edited;
import static dev.hapax.standalone.fixture.Content.joined;
import static dev.hapax.standalone.fixture.Content.random;
import static dev.hapax.standalone.fixture.SdkSettings.assertFails;
import static dev.hapax.standalone.fixture.SdkSettings.read;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.sdk.BucketInfo;
import dev.hapax.sdk.BucketMode;
import dev.hapax.sdk.ClientKeys;
import dev.hapax.sdk.ClientSettings;
import dev.hapax.sdk.Content;
import dev.hapax.sdk.Disk;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.MultipartUpload;
import dev.hapax.sdk.OwnerClient;
import dev.hapax.sdk.PutOptions;
import dev.hapax.sdk.StoredPart;
import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.Folders;
import dev.hapax.standalone.fixture.SdkSettings;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.Shell;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** What a release stored opens, whole, and can be worked on. */
@ParameterizedClass
@MethodSource("dev.hapax.standalone.compatibility.FrozenVersion#all")
class FrozenDataIT {
  private static final byte[] NEW = random(1, 30 * KIB);

  /** A restore builds the index anew. */
  private static final Predicate<String> OF_THE_INDEX = line -> line.contains("/shards/");

  private static final Predicate<String> CHANGED_BY_WRITES =
      OF_THE_INDEX.or(
          Pattern.compile("/(logicalBytes|objects|uploads|uploadBytes|keyId)[ /]").asPredicate());

  @Parameter FrozenVersion version;
  @TempDir Path home;
  private Site site;

  @BeforeEach
  void unpack() throws IOException {
    Files.copy(version.archive(), home.resolve("stored.tar.gz"));
    new Shell(home).run("tar -xzf stored.tar.gz");
    site = new Site(home);
  }

  @AfterEach
  void stop() {
    site.server().close();
  }

  @Test
  void theFolderOpensAsItIsAndTakesMore() throws Exception {
    site.server().start(Site.flags());
    acceptGatewayBuckets();
    assertHoldsAllBut(_ -> false);
    assertThePinsAndTheExportOpen();

    Map<List<String>, byte[]> written = new HashMap<>();
    finishUploads(written);
    for (String profile : site.profiles()) {
      writeToEachBucket(profile, written);
    }
    assertOldChunksAreKnown();
    assertASnapshotCanBeWrittenOn();
    assertARotationMovesThemOver();
    Admin admin = site.server().admin();
    admin.job("gc", "{'graceSeconds':0,'maxGarbagePercent':0}");
    assertThat(admin.scrub()).isEmpty();

    // From the changelogs, which begin with that version's records.
    site.server().stop();
    Folders.delete(home.resolve("data/state"));
    site.server().start(Site.flags());
    assertHoldsAllBut(CHANGED_BY_WRITES);
    written.forEach((name, content) -> {
      try (HapaxClient client = site.client(name.get(0))) {
        assertThat(read(client, name.get(1), name.get(2))).as("%s", name).isEqualTo(content);
      }
    });
  }

  @Test
  void itsObjectsServeAsParents() throws Exception {
    site.server().start(Site.flags());
    acceptGatewayBuckets();
    Admin admin = site.server().admin();
    try (HapaxClient client = site.client(DEFAULT)) {
      for (String bucket : List.of("files", "sealed")) {
        byte[] later = edited(read(client, bucket, "large"), bucket.length());
        long before = admin.settledBytes();

        client.put(bucket, "large", Content.ofBytes(later), PutOptions.NONE);

        assertThat(admin.settledBytes() - before).as("in %s", bucket).isLessThan(24 * KIB);
        client.delete(bucket, "copy");
        admin.collect();
        assertThat(read(client, bucket, "large")).isEqualTo(later);
      }
    }
  }

  @Test
  void theBlobsAndTwoSharesRestoreIt() throws Exception {
    Server server = site.server();
    for (String lost : List.of("kafka", "state", "keys")) {
      Folders.delete(server.data().resolve(lost));
    }
    server.startWithoutKey(Site.flags("--restore"));
    try (var owner = new OwnerClient(SdkSettings.of(server.admin(), home.resolve("operator")))) {
      for (String share : List.of("share-1.key", "share-3.key")) {
        owner.recover(Files.readAllBytes(server.recovery().resolve(share)));
      }
    }
    server.admin().job("restore", "");
    server.awaitReady();

    acceptGatewayBuckets();
    assertHoldsAllBut(OF_THE_INDEX);
    assertThat(server.admin().scrub()).isEmpty();
  }

  private void assertHoldsAllBut(Predicate<String> excused) throws IOException {
    List<String> frozen = Files.readAllLines(home.resolve("inventory.txt"));
    Set<String> now = Inventory.of(site);
    assertThat(frozen).isNotEmpty();
    assertThat(frozen.stream().filter(line -> !now.contains(line) && !excused.test(line)))
        .as("what %s answered, and this build does not", version)
        .isEmpty();
  }

  /** The changelog's step for a profile that has a key. */
  private void acceptGatewayBuckets() throws IOException {
    for (String profile : site.profiles()) {
      try (HapaxClient client = site.client(profile)) {
        client.buckets().stream()
            .filter(it -> it.mode() == BucketMode.GATEWAY)
            .forEach(
                it -> client.bucketKeys().accept(it.name(), it.mode(), /* legacyKey= */ false));
      }
    }
  }

  /** Only a bucket that has a key of its own can be shared. */
  private void assertARotationMovesThemOver() {
    try (HapaxClient client = site.client(DEFAULT)) {
      ClientSettings other =
          SdkSettings.of(site.server().admin(), home.resolve("colleague"))
              .with("HAPAX_TOKEN", site.settings(DEFAULT).get("HAPAX_TOKEN").orElseThrow());
      for (String bucket : List.of("sealed", "client-encrypted")) {
        byte[] large = read(client, bucket, "large");
        assertFails("conflict", "rotate-key", () -> client.bucketKeys().share(bucket, new char[0]));
        assertThat(client.bucketKeys().rotate(bucket, false).failures()).isEmpty();
        new ClientKeys(other)
            .importFrom(client.bucketKeys().share(bucket, new char[0]).getBytes(UTF_8));
        try (var colleague = new HapaxClient(other)) {
          assertThat(read(colleague, bucket, "large")).isEqualTo(large);
        }
      }
      client.volumes().list().forEach(it -> client.volumes().rotateKey(it.name(), false));
    }
  }

  private void assertThePinsAndTheExportOpen() throws IOException {
    List<String> notices = new ArrayList<>();
    try (var client = new HapaxClient(site.settings(DEFAULT).withNotices(notices::add))) {
      assertThat(client.attest().measurement())
          .isNotEqualTo(Files.readString(home.resolve("measurement.txt")));
    }
    assertThat(notices).isEmpty();

    var elsewhere = new ClientKeys(SdkSettings.of(site.server().admin(), home.resolve("other")));
    assertThat(elsewhere.importFrom(Files.readAllBytes(home.resolve("default.export"))))
        .isEqualTo(new ClientKeys(site.settings(DEFAULT)).id());
  }

  private void finishUploads(Map<List<String>, byte[]> written) throws IOException {
    try (HapaxClient client = site.client(DEFAULT)) {
      for (String line : Files.readAllLines(home.resolve("parts.txt"))) {
        String[] words = line.split(" ", -1);
        var upload = new MultipartUpload(words[0], words[1], words[2], PutOptions.NONE);
        var first = new StoredPart(1, Long.parseLong(words[3]), words[4]);
        StoredPart second = client.uploads().putPart(upload, 2, Content.ofBytes(NEW));
        client.uploads().complete(upload, List.of(first, second));
        written.put(
            List.of(DEFAULT, upload.bucket(), upload.key()),
            joined(read(client, upload.bucket(), "small"), NEW));
      }
    }
  }

  private void writeToEachBucket(String profile, Map<List<String>, byte[]> written) {
    try (HapaxClient client = site.client(profile)) {
      for (BucketInfo bucket : client.buckets()) {
        client.put(bucket.name(), "new", Content.ofBytes(NEW), PutOptions.NONE);
        written.put(List.of(profile, bucket.name(), "new"), NEW);
      }
    }
  }

  /** Otherwise each user's next backup would double the store. */
  private void assertOldChunksAreKnown() {
    try (HapaxClient client = site.client(DEFAULT)) {
      for (String bucket : List.of("files", "sealed", "client-encrypted")) {
        long before = site.server().admin().settledBytes();
        client.put(
            bucket, "again", Content.ofBytes(read(client, bucket, "large")), PutOptions.NONE);
        assertThat(site.server().admin().settledBytes() - before)
            .as("new bytes in %s", bucket)
            .isLessThan(8 * KIB);
      }
    }
  }

  private void assertASnapshotCanBeWrittenOn() {
    try (HapaxClient client = site.client(DEFAULT)) {
      client.volumes().clone("disk@early", "later");
      ByteBuffer expected = ByteBuffer.allocate(MIB);
      ByteBuffer found = ByteBuffer.allocate(MIB);
      try (Disk disk = client.volumes().open("later", 8 * MIB, Duration.ofMinutes(1))) {
        disk.read(0, expected);
        disk.write(10 * KIB, ByteBuffer.wrap(NEW));
      }
      try (Disk disk = client.volumes().open("later", 8 * MIB, Duration.ofMinutes(1))) {
        disk.read(0, found);
      }
      assertThat(found.flip().mismatch(expected.put(10 * KIB, NEW).flip())).isEqualTo(-1);
    }
  }
}
