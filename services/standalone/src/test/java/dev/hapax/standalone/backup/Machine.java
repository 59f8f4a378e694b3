package dev.hapax.standalone.backup;

import static dev.hapax.standalone.backup.Machine.BUCKET;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hapax.protocol.Limits;
import dev.hapax.sdk.BackupListener;
import dev.hapax.sdk.BackupOptions;
import dev.hapax.sdk.BackupResult;
import dev.hapax.sdk.Backups;
import dev.hapax.sdk.ClientKeys;
import dev.hapax.sdk.ClientSettings;
import dev.hapax.sdk.ForgetOptions;
import dev.hapax.sdk.ForgetResult;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.KeepPolicy;
import dev.hapax.sdk.KeyLimits;
import dev.hapax.sdk.ObjectInfo;
import dev.hapax.sdk.RestoreOptions;
import dev.hapax.sdk.SnapshotFilter;
import dev.hapax.sdk.SnapshotInfo;
import dev.hapax.standalone.fixture.Client;
import dev.hapax.standalone.fixture.SdkSettings;
import dev.hapax.standalone.fixture.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;

/** A profile and a folder of its own, with short cuts to the backups in one bucket. */
final class Machine implements AutoCloseable {
  static final String BUCKET = "vault";

  private static final Path SCRIPTS = Path.of("src/test/resources/backup").toAbsolutePath();

  final Path home;
  final Shell shell;
  final ClientSettings settings;
  final HapaxClient client;

  /** Each as "path: reason". */
  final List<String> problems = new CopyOnWriteArrayList<>();

  final List<String> notices = new CopyOnWriteArrayList<>();

  /** It runs once, as soon as a backup has read so many bytes. */
  private final AtomicReference<Runnable> interruption = new AtomicReference<>();

  private final AtomicLong untilInterruption = new AtomicLong();
  private int restores;

  final BackupListener listener =
      new BackupListener() {
        @Override
        public void problem(String path, String reason) {
          problems.add(path + ": " + reason);
        }

        @Override
        public void progress(long bytes) {
          if (untilInterruption.addAndGet(-bytes) < 0) {
            Optional.ofNullable(interruption.getAndSet(null)).ifPresent(Runnable::run);
          }
        }
      };

  Machine(Path home, ClientSettings settings) throws IOException {
    this.home = Files.createDirectories(home);
    this.settings = settings;
    shell = new Shell(home);
    client = new HapaxClient(settings.withNotices(notices::add));
  }

  /** With a new key, and no bucket yet. */
  static Machine of(Client tenant, Path home) throws IOException {
    return new Machine(home, SdkSettings.keyed(tenant, home.resolve("config")));
  }

  static Machine withBucket(Client tenant, Path home) throws IOException {
    Machine machine = of(tenant, home);
    machine.client.createBucket(BUCKET);
    return machine;
  }

  /** One that has the bucket's key, a token with these actions, and no pin of the backups. */
  Machine other(String name, String... actions) throws IOException {
    String token =
        client
            .accessKeys()
            .create(
                name, new KeyLimits(List.of(BUCKET), List.of(), List.of(actions), Optional.empty()))
            .token();
    ClientSettings theirs =
        ClientSettings.from(
            Map.of(
                "XDG_CONFIG_HOME",
                home.resolve(name + "/config").toString(),
                "HAPAX_URL",
                settings.get("HAPAX_URL").orElseThrow(),
                "HAPAX_TOKEN",
                token,
                "HAPAX_ALLOW_SIMULATED",
                "true",
                "HAPAX_RETRIES",
                "0"));
    new ClientKeys(theirs)
        .importFrom(client.bucketKeys().share(BUCKET, new char[0]).getBytes(UTF_8));
    return new Machine(home.resolve(name), theirs);
  }

  Backups backups() {
    return client.backups(BUCKET);
  }

  Path write(String path, byte[] content) throws IOException {
    Path file = home.resolve("src").resolve(path);
    Files.createDirectories(file.getParent());
    return Files.write(file, content);
  }

  void once(long afterBytes, Runnable action) {
    untilInterruption.set(afterBytes);
    interruption.set(action);
  }

  /** Of its folder src, which comes back as the target itself. */
  BackupResult backUp() throws IOException {
    return backUp(BackupOptions.NONE);
  }

  BackupResult backUp(BackupOptions options) throws IOException {
    return backups()
        .create(List.of(home.resolve("src")), options.withLogicalPath(Path.of("/")), listener);
  }

  /** Returns the new folder. */
  Path restore(SnapshotInfo snapshot) throws IOException {
    Path target = home.resolve("restored-" + ++restores);
    restore(snapshot, target, RestoreOptions.ALL);
    return target;
  }

  void restore(SnapshotInfo snapshot, Path target, RestoreOptions options) throws IOException {
    backups().snapshots().restore(snapshot, target, options, listener);
  }

  List<SnapshotInfo> list() {
    return backups().snapshots().list(SnapshotFilter.ALL);
  }

  List<String> paths(SnapshotInfo snapshot) {
    List<String> paths = new ArrayList<>();
    backups().snapshots().root(snapshot).forEachBelow(List.of(), file -> paths.add(file.path()));
    return paths;
  }

  ForgetResult keepLast(int count) {
    return backups().forget(KeepPolicy.ofLast(count), SnapshotFilter.ALL, ForgetOptions.DEFAULT);
  }

  /** The current objects in one folder of the backups. */
  List<ObjectInfo> objects(String folder) {
    return client.listAll(BUCKET, Limits.BACKUP_PREFIX + folder).toList();
  }

  void makeAwkward(String folder) throws IOException {
    System.out.print(shell.run("python3 " + SCRIPTS.resolve("awkward.py") + " " + folder));
  }

  String describe(Path folder) throws IOException {
    return shell.run("python3 " + SCRIPTS.resolve("describe.py") + " " + folder);
  }

  String describeSource() throws IOException {
    return describe(home.resolve("src"));
  }

  /** JUnit could remove neither paths past PATH_MAX nor read-only folders. */
  void removeTrees() throws IOException {
    shell.run("chmod -R u+rwX .; rm -rf src restored-*");
  }

  @Override
  public void close() {
    client.close();
  }
}
