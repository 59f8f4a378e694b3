package dev.hapax.cli.files;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.hapax.cli.output.Text;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.UUID;

/** A temporary name beside a file. What is left under it is removed on close, and on a signal. */
public final class TemporaryPath implements Closeable {
  public interface Creator<T> {
    T createAt(Path path) throws IOException;
  }

  private static final Set<Path> UNFINISHED = new HashSet<>();
  private static boolean exiting;

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(TemporaryPath::removeUnfinished));
  }

  private final Path path;

  public TemporaryPath(Path sibling) {
    // The name does not include the sibling's, which may already have the maximum length.
    path = sibling.toAbsolutePath().resolveSibling(".hapax-" + UUID.randomUUID() + ".part");
  }

  public Path path() {
    return path;
  }

  public <T> T create(Creator<T> creator) throws IOException {
    synchronized (UNFINISHED) {
      if (exiting) {
        throw new IOException("interrupted");
      }
      try {
        T created = creator.createAt(path);
        UNFINISHED.add(path);
        return created;
      } catch (NoSuchFileException e) {
        throw new NoSuchFileException(String.valueOf(path.getParent()));
      } catch (AccessDeniedException e) {
        throw new AccessDeniedException(String.valueOf(path.getParent()));
      }
    }
  }

  @Override
  public void close() throws IOException {
    synchronized (UNFINISHED) {
      if (UNFINISHED.contains(path)) {
        remove(path);
        UNFINISHED.remove(path);
      }
    }
  }

  private static void remove(Path path) throws IOException {
    if (Files.isDirectory(path, NOFOLLOW_LINKS)) {
      try (DirectoryStream<Path> entries = Files.newDirectoryStream(path)) {
        for (Path entry : entries) {
          remove(entry);
        }
      }
    }
    Files.deleteIfExists(path);
  }

  private static void removeUnfinished() {
    synchronized (UNFINISHED) {
      exiting = true;
      for (Path path : UNFINISHED) {
        try {
          remove(path);
        } catch (IOException e) {
          System.err.println("hapax: could not remove " + Text.printable(path.toString()));
        }
      }
    }
  }
}
