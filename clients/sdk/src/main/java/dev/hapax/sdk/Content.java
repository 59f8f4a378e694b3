package dev.hapax.sdk;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicBoolean;

/** The bytes of an upload. Each attempt opens them anew. */
public interface Content {
  /** Throws if the bytes cannot be had again. The upload closes the stream. */
  InputStream open() throws IOException;

  /** Returns the size if it is known. An upload of any other size fails and stores nothing. */
  OptionalLong size();

  static Content ofBytes(byte[] bytes) {
    return of(() -> new ByteArrayInputStream(bytes), OptionalLong.of(bytes.length));
  }

  /** A pipe or a device counts as a stream. */
  static Content ofFile(Path file) throws IOException {
    // Files of /proc and /sys claim to be empty.
    return Files.isRegularFile(file) && Files.size(file) > 0
        ? of(() -> Files.newInputStream(file), OptionalLong.of(Files.size(file)))
        : ofStream(Files.newInputStream(file));
  }

  /** An upload from a stream is tried again only if it failed before its first byte. */
  static Content ofStream(InputStream stream) {
    var opened = new AtomicBoolean();
    return of(
        () -> {
          if (opened.getAndSet(true)) {
            throw new IOException("a stream cannot be read twice");
          }
          return stream;
        },
        OptionalLong.empty());
  }

  static Content of(Opener opener, OptionalLong size) {
    return new Content() {
      @Override
      public InputStream open() throws IOException {
        return opener.open();
      }

      @Override
      public OptionalLong size() {
        return size;
      }
    };
  }

  interface Opener {
    InputStream open() throws IOException;
  }
}
