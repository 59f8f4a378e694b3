package dev.hapax.mount.folder;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Key;
import dev.hapax.mount.format.FileKeys;
import dev.hapax.mount.format.Layout;
import dev.hapax.mount.format.OuterKey;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.client.MountFolder;
import dev.hapax.protocol.client.MountSettings;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.sdk.trust.PrivateFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A folder of backing files, with its settings and keys. One process at a time may change it. */
public final class BackingFolder implements Closeable {
  static final String METADATA_FOLDER = ".hapax-mount";

  /** Programs that copy files may treat times that are closer than this as equal. */
  private static final Duration TIME_ROUNDING = Duration.ofSeconds(2);

  public final Path root;

  private final Path file;
  private final Optional<FileChannel> lock;
  private OuterKey outer;
  private MountFolder stored;
  private MountSettings settings;

  private BackingFolder(Path root, OuterKey outer, boolean changes) throws IOException {
    this.root = root.toRealPath();
    this.outer = outer;
    file = fileIn(this.root);
    lock = changes ? Optional.of(lock(file.resolveSibling("lock"))) : Optional.empty();
    try {
      stored =
          Format.MOUNT_FOLDER.decode(Bytes.wrap(Files.readAllBytes(file)), MountFolder.parser());
      Refusal.forbidUnless(
          stored.getOuterKeyId().equals(outer.id()),
          "%s is under the outer key %s, and this is the key %s"
              .formatted(root, Bytes.hex(stored.getOuterKeyId()), Bytes.hex(outer.id())));
      settings =
          outer
              .boxes()
              .aead()
              .decrypt(Format.MOUNT_SETTINGS, MountSettings.parser(), stored.getBox());
    } catch (IOException | RuntimeException e) {
      close();
      throw e;
    }
  }

  public static boolean isBackingFolder(Path root) {
    return Files.exists(fileIn(root));
  }

  /** The folder must be empty, so that no existing file is mistaken for an encrypted one. */
  public static void create(
      Path root, OuterKey outer, ByteString innerKey, Layout layout, boolean encryptedNames)
      throws IOException {
    requireEmpty(root);
    Files.createDirectories(root.resolve(METADATA_FOLDER));
    try (FileChannel _ = lock(fileIn(root).resolveSibling("lock"))) {
      Refusal.require(!isBackingFolder(root), root + " has been set up meanwhile");
      MountSettings settings =
          MountSettings.newBuilder()
              .setReservedSlots(layout.reservedSlots())
              .setEncryptedNames(encryptedNames)
              .setNameKey(Bytes.random(Key.BYTES))
              .addInnerKeys(innerKey)
              .build();
      PrivateFiles.write(
          fileIn(root), Bytes.wrap(Format.MOUNT_FOLDER.encode(encrypted(settings, outer).build())));
    }
  }

  public static void requireEmpty(Path root) throws IOException {
    try (Stream<Path> entries = Files.list(root)) {
      Refusal.require(
          entries.allMatch(it -> it.endsWith(METADATA_FOLDER) || it.endsWith("lost+found")),
          root + " has files, and is no backing folder; mount an empty one, and copy them in");
    }
  }

  /** Without {@code changes} it takes no lock, and works on read-only storage. */
  public static BackingFolder open(Path root, OuterKey outer, boolean changes) throws IOException {
    Refusal.require(
        isBackingFolder(root), root + " is no backing folder: it has no " + METADATA_FOLDER);
    return new BackingFolder(root, outer, changes);
  }

  public Names names() {
    return new Names(root, settings.getEncryptedNames(), Key.of(settings.getNameKey()));
  }

  public boolean encryptsNames() {
    return settings.getEncryptedNames();
  }

  public boolean encryptsWith(ByteString innerKey) {
    return settings.getInnerKeys(0).equals(innerKey);
  }

  public FileKeys keys(boolean checksData) {
    Refusal.require(
        stored.getNextOuterKeyId().isEmpty(),
        "a rekey of " + root + " was cut short; run it again");
    return keysDuringRekey(checksData);
  }

  FileKeys keysDuringRekey(boolean checksData) {
    return new FileKeys(
        outer,
        settings.getInnerKeysList().stream().map(Key::of).toList(),
        new Layout(settings.getReservedSlots()),
        checksData);
  }

  void beginRekey(OuterKey next) throws IOException {
    Refusal.require(!next.id().equals(outer.id()), "the new outer key is the old one");
    Refusal.require(
        stored.getNextOuterKeyId().isEmpty() || stored.getNextOuterKeyId().equals(next.id()),
        "a rekey to the key "
            + Bytes.hex(stored.getNextOuterKeyId())
            + " was cut short; finish that first");
    save(stored.toBuilder().setNextOuterKeyId(next.id()));
  }

  void finishRekey(OuterKey next) throws IOException {
    save(encrypted(settings, next));
    outer = next;
  }

  /** With {@code keepOthers}, blocks under the earlier keys still pass their checks. */
  void useInnerKey(ByteString key, boolean keepOthers) throws IOException {
    List<ByteString> others =
        settings.getInnerKeysList().stream().filter(it -> keepOthers && !it.equals(key)).toList();
    settings =
        settings.toBuilder().clearInnerKeys().addInnerKeys(key).addAllInnerKeys(others).build();
    save(encrypted(settings, outer));
  }

  @Override
  public void close() throws IOException {
    if (lock.isPresent()) {
      lock.get().close();
    }
  }

  private void save(MountFolder.Builder changed) throws IOException {
    Instant earliest = Files.getLastModifiedTime(file).toInstant().plus(TIME_ROUNDING);
    PrivateFiles.write(file, Bytes.wrap(Format.MOUNT_FOLDER.encode(changed.build())));
    stored = changed.build();
    // The size may be the same, and then an incremental copy goes by the time alone.
    if (Files.getLastModifiedTime(file).toInstant().isBefore(earliest)) {
      Files.setLastModifiedTime(file, FileTime.from(earliest));
    }
  }

  private static MountFolder.Builder encrypted(MountSettings settings, OuterKey key) {
    return MountFolder.newBuilder()
        .setOuterKeyId(key.id())
        .setBox(key.boxes().aead().encrypt(Format.MOUNT_SETTINGS, settings.toByteArray()));
  }

  private static Path fileIn(Path root) {
    Refusal.require(
        !Files.isSymbolicLink(root.resolve(METADATA_FOLDER)),
        root.resolve(METADATA_FOLDER) + " is a symbolic link");
    return root.resolve(METADATA_FOLDER).resolve("settings");
  }

  private static FileChannel lock(Path path) throws IOException {
    FileChannel channel =
        FileChannel.open(
            path, StandardOpenOption.CREATE, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS);
    if (channel.tryLock() == null) {
      channel.close();
      throw new Refusal(
          Reason.BUSY, "the backing folder is mounted, or another command is changing it");
    }
    return channel;
  }
}
