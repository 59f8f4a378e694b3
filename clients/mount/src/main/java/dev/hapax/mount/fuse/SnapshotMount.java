package dev.hapax.mount.fuse;

import dev.hapax.sdk.SnapshotInfo;
import dev.hapax.sdk.Snapshots;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** A bucket's snapshots, mounted read-only: a folder for each, and the link {@code latest}. */
public final class SnapshotMount implements AutoCloseable {
  private final Session session;

  /** The listener hears why a request has failed with EIO. */
  public SnapshotMount(
      Snapshots snapshots,
      List<SnapshotInfo> shown,
      Optional<SnapshotInfo> latest,
      Path mountPoint,
      Consumer<String> failures)
      throws IOException {
    var libfuse = new Libfuse();
    var requests = new SnapshotRequests(new SnapshotNode.Top(snapshots, shown, latest));
    // Modes are shown but not enforced: only the mounting user gets in, and has the key anyway.
    session =
        new Session(
            libfuse, new Callbacks(libfuse, requests, failures).newStruct(), mountPoint, "ro");
  }

  public static void requirePossible(Path mountPoint) throws IOException {
    Session.requirePossible(mountPoint, "hapax backup restore");
  }

  /** Returns false once someone has unmounted the snapshots. */
  public boolean isMounted() {
    return session.isMounted();
  }

  @Override
  public void close() {
    session.unmount();
  }
}
