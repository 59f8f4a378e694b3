package dev.hapax.sdk.backup.store;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Limits;
import dev.hapax.sdk.Retention;
import dev.hapax.sdk.VersionInfo;
import dev.hapax.sdk.transport.Hint;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;

/**
 * The objects under a bucket's prefix for backups. The methods work on versions, because a thief of
 * the keys can hide a locked object behind a delete marker or a newer version.
 */
public interface BackupBucket {
  /** The limit for log records and snapshots, which are read whole. */
  int MAX_RECORD_BYTES = 4 << 20;

  interface Reader<T> {
    T from(InputStream stream) throws IOException;
  }

  String name();

  /** Lists versions in the order of their names, and each name's newest version first. */
  void list(String prefix, String after, Consumer<VersionInfo> each);

  /** A missing object, or one that ends too soon for the reader, counts as damage. */
  <T> T read(VersionInfo object, long start, long length, Reader<T> reader);

  default ByteString read(VersionInfo object) {
    return read(object, 0, MAX_RECORD_BYTES, stream -> Bytes.wrap(stream.readAllBytes()));
  }

  default byte[] read(VersionInfo object, long start, int length) {
    return read(object, start, length, stream -> readFully(stream, length));
  }

  /** Does nothing if the name is taken, as it is after an attempt whose answer was lost. */
  void add(String key, byte[] bytes, int length, List<Hint> hints);

  default void add(String key, byte[] bytes) {
    add(key, bytes, bytes.length, List.of());
  }

  boolean takesHints();

  /** Returns false if the version is locked. A missing version counts as deleted. */
  boolean delete(VersionInfo object);

  void requireMayDelete();

  void retain(VersionInfo object, Retention retention);

  static boolean isLocked(VersionInfo object) {
    return object.legalHold()
        || object.retention().filter(it -> it.until().isAfter(Instant.now())).isPresent();
  }

  /** Returns the part of the object's key that follows the folder. */
  static String nameIn(String folder, VersionInfo object) {
    String prefix = Limits.BACKUP_PREFIX + folder;
    return object.key().startsWith(prefix) ? object.key().substring(prefix.length()) : "";
  }

  static byte[] readFully(InputStream stream, int length) throws IOException {
    byte[] bytes = new byte[length];
    new DataInputStream(stream).readFully(bytes);
    return bytes;
  }
}
