package dev.hapax.mount.fuse;

/** The position of each callback in libfuse's {@code struct fuse_lowlevel_ops}. */
enum Operation {
  INIT(0),
  LOOKUP(2),
  FORGET(3),
  GETATTR(4),
  SETATTR(5),
  READLINK(6),
  MKNOD(7),
  MKDIR(8),
  UNLINK(9),
  RMDIR(10),
  SYMLINK(11),
  RENAME(12),
  LINK(13),
  OPEN(14),
  READ(15),
  WRITE(16),
  FLUSH(17),
  RELEASE(18),
  FSYNC(19),
  OPENDIR(20),
  READDIR(21),
  RELEASEDIR(22),
  FSYNCDIR(23),
  STATFS(24),
  GETXATTR(26),
  LISTXATTR(27),
  CREATE(30),
  LSEEK(43);

  final int position;

  Operation(int position) {
    this.position = position;
  }
}
