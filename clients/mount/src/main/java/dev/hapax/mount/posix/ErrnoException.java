package dev.hapax.mount.posix;

import java.nio.file.FileSystemException;

/** A failure of the file system that is known by its error number. */
public final class ErrnoException extends FileSystemException {
  private final int errno;

  public ErrnoException(int errno, Object file) {
    super(file.toString(), null, Libc.describe(errno));
    this.errno = errno;
  }

  public int errno() {
    return errno;
  }
}
