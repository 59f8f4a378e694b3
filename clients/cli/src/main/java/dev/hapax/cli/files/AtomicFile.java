package dev.hapax.cli.files;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileAttribute;
import java.util.Set;

/** A file that will replace another. It appears whole or not at all, even after a signal. */
final class AtomicFile implements AutoCloseable {
  private final Path target;
  private final TemporaryPath temporary;
  private final FileChannel channel;

  AtomicFile(Path target, FileAttribute<?>... attributes) throws IOException {
    this.target = target;
    temporary = new TemporaryPath(target);
    channel =
        temporary.create(path -> FileChannel.open(path, Set.of(CREATE_NEW, WRITE), attributes));
  }

  Path path() {
    return temporary.path();
  }

  FileChannel channel() {
    return channel;
  }

  OutputStream stream() {
    return Channels.newOutputStream(channel);
  }

  void commit() throws IOException {
    channel.force(true);
    rename(path(), target);
  }

  static void rename(Path from, Path to) throws IOException {
    Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
    syncFolderOf(to);
  }

  /** Makes a new name durable, unless the folder cannot be read and so cannot be opened. */
  static void syncFolderOf(Path file) throws IOException {
    Path folder = requireNonNull(file.toAbsolutePath().getParent());
    if (Files.isReadable(folder)) {
      try (FileChannel names = FileChannel.open(folder)) {
        names.force(true);
      }
    }
  }

  @Override
  public void close() throws IOException {
    try (channel) {
      temporary.close();
    }
  }
}
