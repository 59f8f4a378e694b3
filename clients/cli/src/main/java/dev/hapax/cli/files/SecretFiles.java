package dev.hapax.cli.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.hapax.cli.output.Failure;
import dev.hapax.sdk.trust.PrivateFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Small files of keys and tokens. */
public final class SecretFiles {
  private static final int MAX_BYTES = 16 << 20;

  private SecretFiles() {}

  /** Reads a file, or standard input for {@code -}. */
  public static byte[] read(String name) throws IOException {
    Path file = Path.of(name);
    if (!name.equals("-") && Files.isDirectory(file)) {
      throw Failure.usage(name + " is a folder, not a file");
    }
    try (InputStream stream = name.equals("-") ? System.in : Files.newInputStream(file)) {
      byte[] bytes = stream.readNBytes(MAX_BYTES);
      if (bytes.length == MAX_BYTES) {
        throw Failure.usage(name + " is too large to hold keys or settings");
      }
      return bytes;
    }
  }

  /** Creates an owner-only file, and never overwrites one. */
  public static void create(Path file, String text) throws IOException {
    PrivateFiles.create(file, text);
  }

  public static void replace(Path file, String text) throws IOException {
    Files.createDirectories(
        requireNonNull(file.toAbsolutePath().getParent()),
        PrivateFiles.permissions(file, "rwx------"));
    try (var replacement = new AtomicFile(file, PrivateFiles.permissions(file, "rw-------"))) {
      replacement.stream().write(text.getBytes(UTF_8));
      replacement.commit();
    }
  }
}
