package dev.hapax.mount.fuse;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.hapax.posix.FileNames;
import dev.hapax.posix.FileStatus;
import dev.hapax.protocol.Bytes;
import dev.hapax.sdk.SnapshotFile;
import dev.hapax.sdk.SnapshotInfo;
import dev.hapax.sdk.Snapshots;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Something that the mount of snapshots shows. */
sealed interface SnapshotNode {
  byte[] name();

  FileStatus status();

  default Stream<SnapshotNode> children() {
    return Stream.empty();
  }

  default Optional<SnapshotNode> child(byte[] name) {
    return children().filter(it -> Arrays.equals(it.name(), name)).findFirst();
  }

  /** Every name has one link, and an inode number of its own. */
  private static FileStatus statusOf(
      long inode, int mode, int uid, int gid, long size, Instant time, long special) {
    return new FileStatus(
        new FileStatus.Identity(0, inode, FileStatus.typeOf(mode)),
        mode,
        1,
        uid,
        gid,
        size,
        Math.ceilDiv(size, 512),
        time,
        time,
        time,
        special);
  }

  /**
   * Derives an inode number that stays the same when the kernel forgets a file and finds it again.
   */
  private static long inodeOf(long parent, byte[] name) {
    return Bytes.sha256(Bytes.of(parent).concat(Bytes.wrap(name))).asReadOnlyByteBuffer().getLong()
        >>> 1;
  }

  private static byte[] nameOf(SnapshotInfo snapshot) {
    return (snapshot.time().truncatedTo(ChronoUnit.SECONDS) + "-" + snapshot.id().substring(0, 8))
        .getBytes(US_ASCII);
  }

  /** The mount point. */
  record Top(Snapshots snapshots, List<SnapshotInfo> shown, Optional<SnapshotInfo> latest)
      implements SnapshotNode {
    @Override
    public byte[] name() {
      return new byte[0];
    }

    @Override
    public FileStatus status() {
      return statusOf(
          1,
          FileStatus.S_IFDIR | 0555,
          0,
          0,
          0,
          latest.map(SnapshotInfo::time).orElse(Instant.EPOCH),
          0);
    }

    @Override
    public Stream<SnapshotNode> children() {
      return Stream.concat(
          shown.stream()
              .map(it -> new Stored(snapshots.root(it), nameOf(it), inodeOf(1, nameOf(it)))),
          latest.stream().map(Latest::new));
    }
  }

  /** The link to the newest snapshot. */
  record Latest(SnapshotInfo snapshot) implements SnapshotNode {
    @Override
    public byte[] name() {
      return "latest".getBytes(US_ASCII);
    }

    @Override
    public FileStatus status() {
      return statusOf(2, FileStatus.S_IFLNK | 0777, 0, 0, target().length, snapshot.time(), 0);
    }

    byte[] target() {
      return nameOf(snapshot);
    }
  }

  /** A snapshot's root, or anything in it. */
  record Stored(SnapshotFile file, byte[] name, long inode) implements SnapshotNode {
    @Override
    public FileStatus status() {
      return statusOf(
          inode, file.mode(), file.uid(), file.gid(), file.size(), file.modified(), file.device());
    }

    @Override
    public Stream<SnapshotNode> children() {
      return file.children().filter(it -> FileNames.isName(it.rawName())).map(this::nodeOf);
    }

    @Override
    public Optional<SnapshotNode> child(byte[] childName) {
      return file.child(childName).map(this::nodeOf);
    }

    private SnapshotNode nodeOf(SnapshotFile child) {
      return new Stored(child, child.rawName(), inodeOf(inode, child.rawName()));
    }
  }
}
