package dev.hapax.cli.files;

import dev.hapax.cli.output.Failure;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.Optional;

/** Puts an object's bytes into files. */
public final class Downloads {
  private static final int BUFFER_BYTES = 256 << 10;

  private Downloads() {}

  public static void replace(Path file, InputStream source, Optional<Instant> modified)
      throws IOException {
    try (Draft draft = Draft.replacing(file)) {
      copy(source, draft.stream());
      if (modified.isPresent()) {
        draft.setModified(modified.get());
      }
      draft.commit();
    }
  }

  /** For a path that the user typed, which may be a device or a FIFO. */
  public static void writeNamed(Path file, InputStream source) throws IOException {
    if (Files.exists(file) && !Files.isRegularFile(file)) {
      try (OutputStream device = Files.newOutputStream(file, StandardOpenOption.WRITE)) {
        copy(source, device);
      }
    } else if (Files.isSymbolicLink(file)) {
      throw Failure.failed(
          file + " is a symbolic link; name the file itself, or - for standard output");
    } else {
      replace(file, source, Optional.empty());
    }
  }

  private static void copy(InputStream source, OutputStream sink) throws IOException {
    byte[] buffer = new byte[BUFFER_BYTES];
    for (int length = source.read(buffer); length >= 0; length = source.read(buffer)) {
      sink.write(buffer, 0, length);
    }
  }
}
