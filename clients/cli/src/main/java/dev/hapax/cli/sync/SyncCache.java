package dev.hapax.cli.sync;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.cli.files.FileStamp;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.sdk.trust.PrivateFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/**
 * Remembers which files were found equal to which objects, so that the next sync need read neither.
 * An entry is a hash of a name, an ETag and a stamp, and so stops matching when any of them
 * changes. Losing the cache costs only time.
 */
final class SyncCache {
  private static final ByteString HEADER = ByteString.copyFrom("hapax-sync-cache 1\n", UTF_8);
  private static final int ENTRY_BYTES = 16;
  private static final Duration UNUSED_AFTER = Duration.ofDays(90);

  /** File systems round their times, by up to two seconds. */
  private static final Duration ROUNDING = Duration.ofSeconds(3);

  private final Path file;
  private final Consumer<String> notices;
  private final Set<UUID> earlier = new HashSet<>();
  private final Set<UUID> current = ConcurrentHashMap.newKeySet();

  SyncCache(Path profile, SyncSides sides, Consumer<String> notices) {
    this.notices = notices;
    Path folder = sides.folder().toAbsolutePath().normalize();
    String name = Bytes.hex(hash(sides.upload(), folder, sides.remote()));
    file = profile.resolve("sync").resolve(name);
    ByteString saved =
        Files.isReadable(file) ? PrivateFiles.read(file).orElse(HEADER) : ByteString.EMPTY;
    if (saved.startsWith(HEADER)) {
      ByteBuffer entries = saved.substring(HEADER.size()).asReadOnlyByteBuffer();
      while (entries.remaining() >= ENTRY_BYTES) {
        earlier.add(new UUID(entries.getLong(), entries.getLong()));
      }
    }
  }

  /** Returns whether any edit from now on is sure to get a later time than this. */
  static boolean isPast(Instant time) {
    return time.isBefore(Instant.now().minus(ROUNDING));
  }

  /** Returns whether file and object are known to be equal, and if so keeps that entry. */
  boolean confirm(String name, String etag, FileStamp stamp) {
    UUID entry = entryOf(name, etag, stamp);
    boolean isKnown = earlier.remove(entry);
    if (isKnown) {
      current.add(entry);
    }
    return isKnown;
  }

  void add(String name, String etag, FileStamp stamp) {
    current.add(entryOf(name, etag, stamp));
  }

  void save() {
    ByteBuffer entries = ByteBuffer.allocate(current.size() * ENTRY_BYTES);
    for (UUID entry : current) {
      entries.putLong(entry.getMostSignificantBits()).putLong(entry.getLeastSignificantBits());
    }
    try {
      PrivateFiles.write(file, HEADER.concat(Bytes.wrap(entries.array())));
      removeUnused();
    } catch (IOException | Refusal e) {
      notices.accept("the next sync will be slower: " + e.getMessage());
    }
  }

  private void removeUnused() throws IOException {
    long unusedBefore = Instant.now().minus(UNUSED_AFTER).toEpochMilli();
    try (DirectoryStream<Path> caches =
        Files.newDirectoryStream(requireNonNull(file.getParent()), "[0-9a-f]*")) {
      for (Path cache : caches) {
        if (cache.toFile().lastModified() < unusedBefore) {
          Files.deleteIfExists(cache);
        }
      }
    }
  }

  /** A folder has no content of its own, so its mode and time are all that can differ. */
  private static UUID entryOf(String name, String etag, FileStamp stamp) {
    Object content =
        stamp.kind() == FileStamp.Kind.FOLDER
            ? ""
            : List.of(stamp.size(), stamp.changed(), stamp.inode());
    ByteBuffer hash =
        hash(name, etag, stamp.mode(), stamp.modified(), content).asReadOnlyByteBuffer();
    return new UUID(hash.getLong(), hash.getLong());
  }

  private static ByteString hash(Object... fields) {
    var text = new StringBuilder();
    for (Object field : fields) {
      text.append(field).append('\0');
    }
    return Bytes.sha256(ByteString.copyFromUtf8(text.toString())).substring(0, ENTRY_BYTES);
  }
}
