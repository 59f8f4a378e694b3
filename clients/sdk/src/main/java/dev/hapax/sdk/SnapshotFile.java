package dev.hapax.sdk;

import java.io.InputStream;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A file, folder or link in a snapshot. Whatever is read through it has been checked against its
 * hash.
 */
public interface SnapshotFile {
  enum Type {
    FILE,
    FOLDER,
    LINK,
    /** A device, a pipe or a socket. */
    SPECIAL
  }

  /** Returns the path from the snapshot's root, with {@code \xNN} for bytes that are not UTF-8. */
  String path();

  byte[] rawPath();

  byte[] rawName();

  Type type();

  /** Returns the permissions and the type, as in Linux's {@code st_mode}. */
  int mode();

  int uid();

  int gid();

  long size();

  Instant modified();

  /** Returns a device's major number times 2^32, plus its minor. */
  long device();

  byte[] linkTarget();

  /** Returns the names of the extended attributes, which include the ACLs. */
  List<byte[]> attributeNames();

  Optional<byte[]> attribute(byte[] name);

  /** Returns the children in the byte order of their names, and reads them as they are needed. */
  Stream<SnapshotFile> children();

  Optional<SnapshotFile> child(byte[] name);

  /** Finds a file below this one. It follows no link, and fails as {@code not-found}. */
  SnapshotFile resolve(String path);

  /**
   * Visits all that lies below this folder and matches a pattern, or all if there is none. It goes
   * on past a damaged folder, and fails at the end.
   */
  void forEachBelow(List<String> patterns, Consumer<SnapshotFile> each);

  /** Opens a regular file's bytes, from this position on. */
  InputStream open(long position);
}
