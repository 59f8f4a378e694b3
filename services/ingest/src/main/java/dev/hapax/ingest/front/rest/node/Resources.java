package dev.hapax.ingest.front.rest.node;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** The files that the build packs with the server. */
final class Resources {
  private Resources() {}

  static byte[] read(String path) {
    try (InputStream file = requireNonNull(Resources.class.getResourceAsStream(path), path)) {
      return file.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
