package dev.hapax.nbd;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.ConnectException;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;

/** Makes a Unix socket that no other user can reach at any moment. */
final class OwnerSocket {
  private static final int FILE_TYPE = 0170000;
  private static final int SOCKET = 0140000;

  interface Binder<T> {
    T bind(SocketAddress address) throws IOException;
  }

  private OwnerSocket() {}

  /** It replaces the socket of a process that has died, and no other file. */
  static <T> T bind(Path path, Binder<T> binder) throws IOException {
    if (Files.exists(path, LinkOption.NOFOLLOW_LINKS) && !isDeadSocket(path)) {
      throw new IOException("cannot listen on " + path + ": it is in use, or is no socket");
    }
    Path folder = Files.createTempDirectory(requireNonNull(path.toAbsolutePath().getParent()), ".");
    Path draft = folder.resolve("s");
    try {
      T bound = binder.bind(UnixDomainSocketAddress.of(draft));
      Files.setPosixFilePermissions(draft, PosixFilePermissions.fromString("rw-------"));
      Files.move(draft, path, StandardCopyOption.ATOMIC_MOVE);
      return bound;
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
