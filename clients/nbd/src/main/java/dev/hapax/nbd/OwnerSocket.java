package dev.hapax.nbd;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hapax.protocol.Bytes;
import java.io.IOException;
import java.net.ConnectException;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.stream.Stream;

/** Makes a Unix socket that no other user can reach at any moment. */
final class OwnerSocket {
  private static final int FILE_TYPE = 0170000;
  private static final int SOCKET = 0140000;

  /** What Java can bind on Linux. */
  private static final int MAX_PATH_BYTES = 106;

  interface Binder<T> {
    T bind(SocketAddress address) throws IOException;
  }

  private OwnerSocket() {}

  /** It replaces the socket of a process that has died, and no other file. */
  static <T> T bind(Path path, Binder<T> binder) throws IOException {
    // The name is short, since the draft's path has the same limit.
    Path folder = path.toAbsolutePath().resolveSibling("." + Bytes.hex(Bytes.random(3)));
    Path draft = folder.resolve("s");
    if (Stream.of(path.toAbsolutePath(), draft)
        .anyMatch(it -> it.toString().getBytes(UTF_8).length > MAX_PATH_BYTES)) {
      throw new IOException(
          "cannot listen on %s: a socket's path has at most %d bytes; choose a shorter one"
              .formatted(path.toAbsolutePath(), MAX_PATH_BYTES));
    }
    Files.createDirectory(
        folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    try {
      T bound = binder.bind(UnixDomainSocketAddress.of(draft));
      Files.setPosixFilePermissions(draft, PosixFilePermissions.fromString("rw-------"));
      if (Files.exists(path, LinkOption.NOFOLLOW_LINKS) && isDeadSocket(path)) {
        Files.deleteIfExists(path);
      }
      // Unlike a rename, this never replaces the socket of a server that has just started.
      Files.createLink(path, draft);
      return bound;
    } catch (FileAlreadyExistsException e) {
      throw new IOException("cannot listen on " + path + ": it is in use, or is no socket", e);
    } finally {
      Files.deleteIfExists(draft);
      Files.delete(folder);
    }
  }

  private static boolean isDeadSocket(Path path) throws IOException {
    if (((Integer) Files.getAttribute(path, "unix:mode", LinkOption.NOFOLLOW_LINKS) & FILE_TYPE)
        != SOCKET) {
      return false;
    }
    try (SocketChannel _ = SocketChannel.open(UnixDomainSocketAddress.of(path))) {
      return false;
    } catch (ConnectException refused) {
      return true;
    }
  }
}
