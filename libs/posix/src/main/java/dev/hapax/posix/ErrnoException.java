package dev.hapax.posix;

import java.io.IOException;
import java.nio.file.FileSystemException;

/** A failure of the file system that is known by its error number. */
public final class ErrnoException extends FileSystemException {
  public static final int EPERM = 1;
  public static final int ENOENT = 2;
  public static final int EIO = 5;
  public static final int ENXIO = 6;
  public static final int EAGAIN = 11;
  public static final int EEXIST = 17;
  public static final int EISDIR = 21;
  public static final int EINVAL = 22;
  public static final int ENOSPC = 28;
  public static final int EROFS = 30;
  public static final int ERANGE = 34;
  public static final int ELOOP = 40;
  public static final int ENODATA = 61;
  public static final int EOPNOTSUPP = 95;
  public static final int ESTALE = 116;
  public static final int EDQUOT = 122;

  private final int errno;

  public ErrnoException(int errno, Object file) {
    super(file.toString(), null, Libc.describe(errno));
    this.errno = errno;
  }

  /** Returns what went wrong, without the name of the file. */
  public static String reasonOf(IOException failure) {
    return String.valueOf(
        failure instanceof ErrnoException known ? known.getReason() : failure.getMessage());
  }

  /** Rethrows this exception unless it has the one error that a catch block handles. */
  public void rethrowUnless(int handled) throws ErrnoException {
    if (errno != handled) {
      throw this;
    }
  }

  public int errno() {
    return errno;
  }
}
