package dev.hapax.mount.fuse;

import dev.hapax.mount.posix.ErrnoException;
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
final class Errors {
  static final int EPERM = 1;
  static final int ENOENT = 2;
  static final int EIO = 5;
  static final int ENXIO = 6;
  static final int EEXIST = 17;
  static final int EINVAL = 22;
  static final int ELOOP = 40;
  static final int ESTALE = 116;

  private static final Map<String, Integer> BY_TEXT =
      Map.ofEntries(
          Map.entry("Operation not permitted", EPERM),
          Map.entry("Invalid cross-device link", 18),
          Map.entry("Not a directory", 20),
          Map.entry("Is a directory", 21),
          Map.entry("Invalid argument", EINVAL),
          Map.entry("Too many open files", 24),
          Map.entry("File too large", 27),
          Map.entry("No space left on device", 28),
          Map.entry("Read-only file system", 30),
          Map.entry("Too many links", 31),
          Map.entry("File name too long", 36),
          Map.entry("Directory not empty", 39),
          Map.entry("Operation not supported", 95),
          Map.entry("Stale file handle", ESTALE),
          Map.entry("Disk quota exceeded", 122));

  private Errors() {}

  static int of(Throwable failure) {
    String text =
        String.valueOf(
            failure instanceof FileSystemException named
                ? named.getReason()
                : failure.getMessage());
    return switch (failure) {
      case ErrnoException known -> known.errno();
      case NoSuchFileException _ -> ENOENT;
      case AccessDeniedException _ -> 13;
      case FileAlreadyExistsException _ -> EEXIST;
      case NotDirectoryException _ -> 20;
      case NotLinkException _ -> EINVAL;
      case DirectoryNotEmptyException _ -> 39;
      default ->
          BY_TEXT.entrySet().stream()
              .filter(it -> text.startsWith(it.getKey()))
              .mapToInt(Map.Entry::getValue)
              .findFirst()
              .orElse(EIO);
    };
  }
}
