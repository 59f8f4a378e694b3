package dev.hapax.standalone.backup;

import static dev.hapax.standalone.backup.Machine.BUCKET;
import static dev.hapax.standalone.fixture.Content.KIB;
import static dev.hapax.standalone.fixture.Content.MIB;
import static dev.hapax.standalone.fixture.Content.random;
import static dev.hapax.standalone.fixture.SdkSettings.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.hapax.protocol.backup.Node;
import dev.hapax.sdk.BackupListener;
import dev.hapax.sdk.BackupOptions;
import dev.hapax.sdk.BackupResult;
import dev.hapax.sdk.BucketMode;
import dev.hapax.sdk.Content;
import dev.hapax.sdk.IncompleteRestoreException;
import dev.hapax.sdk.ObjectInfo;
import dev.hapax.sdk.PutOptions;
import dev.hapax.sdk.RestoreOptions;
import dev.hapax.sdk.SnapshotFile;
import dev.hapax.sdk.SnapshotInfo;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What goes into a snapshot, and what a restore makes of it. */
@ExtendWith(SharedServer.class)
@EnabledOnOs(OS.LINUX)
class BackupFilesIT {
  @TempDir Path home;
  private Machine machine;

  @BeforeEach
  void start(Tenant tenant) throws IOException {
    machine = Machine.of(tenant, home);
    machine.client.createBucket(BUCKET);
  }

  @AfterEach
  void stop() throws IOException {
    machine.close();
    machine.removeTrees();
  }

  @ParameterizedTest
  @EnumSource(names = {"SEALED", "CLIENT_ENCRYPTED"})
  void everyKindOfFileComesBack(BucketMode mode) throws IOException {
    machine.client.deleteBucket(BUCKET);
    machine.client.createBucket(BUCKET, mode);
    machine.makeAwkward("src");
    SnapshotInfo snapshot = machine.backUp().snapshot();

    Path restored = machine.restore(snapshot);
    assertThat(machine.describe(restored))
        .isEqualTo(machine.describeSource())
        .contains("sparse", "user.colour", "posix_acl_default");

    machine.shell.run(
        "cd "
            + restored
            + "; echo x > size-512; echo more >> twin; rm -r empty link; chmod 777 secret; touch -r ../src .");
    machine.restore(snapshot, restored, RestoreOptions.ALL);
    machine.shell.run("touch -r src " + restored);
    assertThat(machine.describe(restored)).isEqualTo(machine.describeSource());
    assertThat(machine.problems).isEmpty();
    assertThat(machine.backups().verify(100, machine.listener).readBytes())
        .isGreaterThan(5_000_000);
  }

  @Test
  void aFileIsReadFromAnyPosition() throws IOException {
    var random = new Random(3);
    Path file = machine.write("striped", new byte[0]);
    try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
      for (int stripe = 0; stripe < 400; stripe++) {
        channel.write(ByteBuffer.wrap(random(stripe, 4 * KIB)), stripe * 16L * KIB);
      }
    }
    byte[] content = Files.readAllBytes(file);
    SnapshotInfo snapshot = machine.backUp().snapshot();
    SnapshotFile stored = machine.backups().snapshots().root(snapshot).resolve("/striped");
    for (int i = 0; i < 50; i++) {
      int position = i == 0 ? 0 : random.nextInt(content.length + 1);
      assertThat(
              Arrays.mismatch(
                  stored.open(position).readAllBytes(),
                  Arrays.copyOfRange(content, position, content.length)))
          .as("from %d", position)
          .isEqualTo(-1);
    }
  }

  @Test
  void aRestoreReplacesLinksAndWritesNothingThroughThem() throws IOException {
    machine.shell.run(
        "mkdir -p src/folder outside target/was-folder; for f in folder/f soft hard was-folder; do seq 999 > src/$f; done;"
            + "seq 999 > outside/f; chmod 600 outside/f; ln -s ../outside target/folder; ln -s ../outside/f target/soft; ln outside/f target/hard; echo mine > target/extra");
    String outside = machine.describe(home.resolve("outside"));
    machine.restore(machine.backUp().snapshot(), home.resolve("target"), RestoreOptions.ALL);

    assertThat(machine.describe(home.resolve("outside"))).isEqualTo(outside);
    assertThat(machine.shell.run("diff -r --no-dereference src target || true"))
        .isEqualTo("Only in target: extra\n");
  }

  @Test
  void aForgedSnapshotCannotLeadOutOfTheTarget() throws IOException {
    Node escape = Node.newBuilder().addEntries(Forger.entry("escaped", 0100644, "x")).build();
    String id =
        new Forger(machine)
            .addSnapshot(
                Forger.entry("..", 040755, "").setContent(escape),
                Forger.entry("../escaped", 0100644, "x"),
                Forger.entry(home + "/escaped", 0100644, "x"),
                Forger.entry("honest", 0100644, "x"),
                Forger.entry("twice", 0120777, ".."),
                Forger.entry("twice", 040755, "").setContent(escape));
    SnapshotInfo forged = machine.backups().snapshots().find(id);

    assertThatThrownBy(() -> machine.restore(forged))
        .isInstanceOf(IncompleteRestoreException.class);
    assertThat(home.resolve("escaped")).doesNotExist();
    assertThat(home.resolve("restored-1/honest")).hasContent("x");
    assertThat(machine.problems)
        .filteredOn(it -> it.endsWith("no file can have this name"))
        .hasSize(3);
  }

  @Test
  void anIncludeChangesOnlyWhatItNames() throws IOException {
    machine.shell.run(
        "mkdir -p src/a/b src/c target/a; echo 1 > src/a/b/wanted.txt; echo 2 > src/a/other; echo 3 > src/c/x.txt; chmod 700 target/a; echo file > target/c");
    SnapshotInfo snapshot = machine.backUp().snapshot();
    Path target = home.resolve("target");
    machine.restore(snapshot, target, RestoreOptions.only("/a/b/wanted.txt"));

    assertThat(machine.shell.run("find target -type f | sort; stat -c %a target/a"))
        .isEqualTo("target/a/b/wanted.txt\ntarget/c\n700\n");
    assertThatThrownBy(() -> machine.restore(snapshot, target, RestoreOptions.only("*.txt")))
        .isInstanceOf(IncompleteRestoreException.class);
    assertThat(target.resolve("c")).hasContent("file");
    assertFails(
        "not-found",
        "nothing in the snapshot matches typo",
        () -> machine.restore(snapshot, target, RestoreOptions.only("other", "typo")));
  }

  @Test
  void aRestoreGoesOnPastDamageAndTheNextBackupMendsIt() throws IOException {
    machine.write("first", random(1, 200 * KIB));
    machine.backUp();
    ObjectInfo pack =
        machine.objects("packs/").stream()
            .max(Comparator.comparingLong(ObjectInfo::size))
            .orElseThrow();
    machine.write("second", random(2, 200 * KIB));
    SnapshotInfo snapshot = machine.backUp().snapshot();
    Path target = Files.createDirectory(home.resolve("target"));
    Files.writeString(target.resolve("first"), "the only copy left");

    machine.client.put(
        BUCKET, pack.key(), Content.ofBytes(new byte[(int) pack.size()]), PutOptions.NONE);
    assertThat(machine.backups().verify(0, machine.listener).snapshots()).isEqualTo(2);
    assertFails(
        "damaged",
        "2 of the snapshots' files",
        () -> machine.backups().verify(100, machine.listener));
    assertThat(machine.problems)
        .contains(snapshot.id().substring(0, 8) + ":first: its data is damaged");
    machine.problems.clear();
    assertThatThrownBy(() -> machine.restore(snapshot, target, RestoreOptions.ALL))
        .isInstanceOf(IncompleteRestoreException.class);
    assertThat(machine.problems)
        .containsExactly("first: its pack holds other bytes than the snapshot names");
    assertThat(machine.shell.run("ls -A target; cat target/first; cmp src/second target/second"))
        .isEqualTo("first\nsecond\nthe only copy left");
    assertThat(
            machine.describe(machine.restore(machine.backUp(BackupOptions.NONE.full()).snapshot())))
        .isEqualTo(machine.describeSource());

    machine.objects("packs/").forEach(it -> machine.client.delete(BUCKET, it.key()));
    assertFails(
        "damaged", "cannot be restored", () -> machine.backups().verify(0, machine.listener));
    assertThat(machine.describe(machine.restore(machine.backUp().snapshot())))
        .isEqualTo(machine.describeSource());
  }

  @Test
  void excludesLeaveOutWhatTheyName() throws IOException {
    machine.shell.run(
        "mkdir -p src/{tmp,a/tmp,cache,false,build}; touch src/{tmp/x,a/tmp/x,a/x.o,a/keep.o,cache/x,false/x,a/build,build/x};"
            + "echo 'Signature: 8a477f597d28d172789f06886806bc55' > src/cache/CACHEDIR.TAG; echo no > src/false/CACHEDIR.TAG");
    BackupOptions options =
        BackupOptions.NONE
            .withoutCaches()
            .withExcludes(List.of("/tmp", "*.o", "!keep.o", "build/"));

    assertThat(machine.paths(machine.backUp(options).snapshot()))
        .containsExactly(
            "a",
            "a/build",
            "a/keep.o",
            "a/tmp",
            "a/tmp/x",
            "cache",
            "cache/CACHEDIR.TAG",
            "false",
            "false/CACHEDIR.TAG",
            "false/x");
  }

  @Test
  void aNamedLinkBringsWhatItLeadsTo() throws IOException {
    machine.shell.run(
        "mkdir -p src/disk; touch src/disk/file; ln -s src/disk data; ln -s unmounted gone");
    String top = home.toString().substring(1);
    BackupOptions options = BackupOptions.NONE.withExcludes(List.of("disk"));

    assertThat(machine.paths(backUp(options, "data"))).contains(top + "/data/file");
    assertThat(machine.paths(backUp(options, "data", "src")))
        .contains(top + "/data", top + "/src/disk/file")
        .doesNotContain(top + "/data/file");
    assertThat(backUp(options, "gone", "src").problems()).isEqualTo(1);
    assertThatThrownBy(() -> backUp(options, "gone")).hasMessageContaining("leads nowhere");
    assertThatThrownBy(() -> backUp(options, "src", "typo"))
        .isInstanceOf(NoSuchFileException.class);
    assertThat(machine.list()).hasSize(3);
  }

  @Test
  void progressAddsUpToTheTotal() throws IOException {
    machine.shell.run(
        "mkdir src; seq 999 > src/small; seq 999999 > src/large; truncate -s 9M src/hole; seq 999 > src/x.tmp");
    var total = new CompletableFuture<Long>();
    var done = new AtomicLong();
    var bar =
        new BackupListener() {
          @Override
          public boolean wantsTotal() {
            return true;
          }

          @Override
          public void total(long bytes) {
            total.complete(bytes);
          }

          @Override
          public void progress(long bytes) {
            await().atMost(Server.PATIENCE).until(total::isDone);
            done.addAndGet(bytes);
          }
        };
    BackupResult result =
        machine
            .backups()
            .create(
                List.of(home.resolve("src")),
                BackupOptions.NONE.withExcludes(List.of("*.tmp")),
                bar);

    assertThat(done.get())
        .isEqualTo(total.join())
        .isEqualTo(result.snapshot().bytes())
        .isGreaterThan(15L * MIB);
  }

  @Test
  void aFileThatChangesWhileItIsReadIsNamed() throws IOException {
    Path file = machine.write("log", random(1, 3 * MIB));
    machine.once(MIB, () -> assertThat(file.toFile().setLastModified(1000)).isTrue());

    assertThat(machine.backUp().snapshot().problems()).isEqualTo(1);
    assertThat(machine.problems)
        .singleElement()
        .asString()
        .contains("src/log: it changed while it was being read");
  }

  @Test
  void aBackupOfItsOwnProfileHasNoProblemAndDoesNotRollItsPinsBack() throws IOException {
    BackupOptions options = BackupOptions.NONE.withLogicalPath(Path.of("/"));
    List<Path> config = List.of(home.resolve("config"));
    machine.backups().create(config, options, machine.listener);
    SnapshotInfo snapshot = machine.backups().create(config, options, machine.listener).snapshot();
    machine.restore(snapshot, home.resolve("config"), RestoreOptions.ALL);

    assertThat(machine.paths(snapshot))
        .contains("hapax/default/client.key")
        .doesNotContain("hapax/default/backups");
    machine.client.delete(BUCKET, machine.objects("log/").getLast().key());
    assertFails("untrusted", "older than this profile has seen", machine::list);
  }

  private SnapshotInfo backUp(BackupOptions options, String... paths) throws IOException {
    return machine
        .backups()
        .create(Stream.of(paths).map(home::resolve).toList(), options, machine.listener)
        .snapshot();
  }
}
