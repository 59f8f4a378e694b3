package dev.hapax.cli.sync;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.hapax.cli.files.FileStamp;
import dev.hapax.posix.Libc;
import dev.hapax.protocol.Bytes;
import dev.hapax.sdk.ObjectInfo;
import dev.hapax.sdk.ObjectStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.HexFormat;

/** The SHA-256 of files and objects, which shows the edits that sizes and times hide. */
final class Checksums {
  static final String METADATA_NAME = "hapax-sha256";

  private Checksums() {}

  static String ofFile(Path path, FileStamp stamp) throws IOException {
    try (InputStream content = open(path, stamp)) {
      return of(content);
    }
  }

  /** Reads a small file. One that has grown gives a byte more than its stamp says. */
  static byte[] read(Path path, FileStamp stamp) throws IOException {
    try (InputStream content = open(path, stamp)) {
      return content.readNBytes(Math.toIntExact(stamp.size() + 1));
    }
  }

  /** A symbolic link's content is its target. */
  private static InputStream open(Path path, FileStamp stamp) throws IOException {
    return stamp.kind() == FileStamp.Kind.LINK
        ? new ByteArrayInputStream(Libc.readLink(path))
        : Files.newInputStream(path, NOFOLLOW_LINKS);
  }

  static boolean isRecordedIn(ObjectInfo object) {
    return object.metadata().containsKey(METADATA_NAME);
  }

  /** Returns the recorded checksum, or reads the object. It is empty if the object was replaced. */
  static String ofObject(SyncContext sync, String name, ObjectInfo object) throws IOException {
    String recorded = object.metadata().get(METADATA_NAME);
    if (recorded != null) {
      return recorded;
    }
    try (ObjectStream content = sync.get(name)) {
      return content.info().etag().equals(object.etag()) ? of(content) : "";
    }
  }

  private static String of(InputStream content) throws IOException {
    MessageDigest digest = Bytes.newSha256();
    content.transferTo(new DigestOutputStream(OutputStream.nullOutputStream(), digest));
    return HexFormat.of().formatHex(digest.digest());
  }
}
