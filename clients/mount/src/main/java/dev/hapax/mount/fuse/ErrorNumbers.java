package dev.hapax.mount.fuse;

import dev.hapax.posix.ErrnoException;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.NotLinkException;
import java.util.Map;

/**
 * Linux's error numbers for what Java throws. Java hides the number, and keeps the C library's
 * text.
 */
final class ErrorNumbers {
  private static final Map<String, Integer> BY_TEXT =
      Map.ofEntries(
          Map.entry("Operation not permitted", ErrnoException.EPERM),
          Map.entry("Invalid cross-device link", 18),
          Map.entry("Not a directory", 20),
          Map.entry("Is a directory", 21),
          Map.entry("Invalid argument", ErrnoException.EINVAL),
          Map.entry("Too many open files", 24),
          Map.entry("File too large", 27),
          Map.entry("No space left on device", ErrnoException.ENOSPC),
          Map.entry("Read-only file system", ErrnoException.EROFS),
          Map.entry("Too many links", 31),
          Map.entry("File name too long", 36),
          Map.entry("Directory not empty", 39),
          Map.entry("Operation not supported", ErrnoException.EOPNOTSUPP),
          Map.entry("Stale file handle", ErrnoException.ESTALE),
          Map.entry("Disk quota exceeded", ErrnoException.EDQUOT));

  private ErrorNumbers() {}

  static int of(Throwable failure) {
    String text =
        String.valueOf(
            failure instanceof FileSystemException named
                ? named.getReason()
                : failure.getMessage());
    return switch (failure) {
      case ErrnoException known -> known.errno();
      case NoSuchFileException _ -> ErrnoException.ENOENT;
      case AccessDeniedException _ -> 13;
      case FileAlreadyExistsException _ -> ErrnoException.EEXIST;
      case NotDirectoryException _ -> 20;
      case NotLinkException _ -> ErrnoException.EINVAL;
      case DirectoryNotEmptyException _ -> 39;
      default ->
          BY_TEXT.entrySet().stream()
              .filter(it -> text.startsWith(it.getKey()))
              .mapToInt(Map.Entry::getValue)
              .findFirst()
              .orElse(ErrnoException.EIO);
    };
  }
}
