package dev.hapax.mount.fuse;

import dev.hapax.mount.folder.BackingFolder;
import dev.hapax.mount.folder.Names;
import dev.hapax.mount.format.FileKeys;
import dev.hapax.mount.format.UnreadableException;
import dev.hapax.protocol.Refusal;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** A backing folder, mounted through libfuse 3 on Linux. */
public final class Mount implements AutoCloseable {
  private static final Duration COMMIT_INTERVAL = Duration.ofSeconds(5);
  private static final Duration TRIM_INTERVAL = Duration.ofSeconds(1);

  /** The kernel forgets a file only when memory runs short, which is later than the heap does. */
  private static final int MAX_NODES = 100_000;

  private final Names names;
  private final Nodes nodes;
  private final OpenFiles files;
  private final Session session;

  private final ScheduledExecutorService timer =
      Executors.newScheduledThreadPool(2, Thread.ofPlatform().daemon().factory());

  /** The listener hears why a request has failed with EIO. */
  public Mount(BackingFolder folder, Path mountPoint, boolean checksData, Consumer<String> failures)
      throws IOException {
    FileKeys keys = folder.keys(checksData);
    names = folder.names();
    nodes = new Nodes(folder.root, names);
    files = new OpenFiles(keys);
    var libfuse = new Libfuse();
    var contents = new ContentRequests(nodes, files, failures);
    var attributes = new AttributeRequests(folder.root, names, keys, nodes, files, contents);
    var entries = new EntryRequests(names, nodes, attributes, contents);
    var listings = new ListingRequests(names, nodes, failures);
    var callbacks =
        new Callbacks(
            libfuse, new FolderRequests(nodes, attributes, entries, contents, listings), failures);

    session = new Session(libfuse, callbacks.newStruct(), mountPoint, "default_permissions");
    repeat(COMMIT_INTERVAL, files::commitAll);
    repeat(TRIM_INTERVAL, this::trimNodes);
  }

  /** Refuses, before anything is written, if the mount cannot work. */
  public static void requirePossible(Path backing, Path mountPoint) throws IOException {
    Path outer = backing.toRealPath();
    Path inner = mountPoint.toRealPath();
    Refusal.require(
        !inner.startsWith(outer) && !outer.startsWith(inner),
        "neither of the backing folder and the mount point may lie in the other");
    Session.requirePossible(mountPoint, "hapax mount decrypt");
  }

  /** Returns false once someone has unmounted the folder. */
  public boolean isMounted() {
    return session.isMounted();
  }

  /** Programs that still have files open get errors from now on. What they have written is kept. */
  @Override
  public void close() throws IOException {
    timer.shutdown();
    files.commitAll();
    session.unmount();
    if (!files.commitAll()) {
      throw new IOException("some writes to files that were still open could not be stored");
    }
  }

  private void trimNodes() {
    for (Nodes.Name name : nodes.namesBeyond(MAX_NODES)) {
      try {
        session.invalidate(name.folder().id, names.plainOf(name.stored()));
      } catch (UnreadableException e) {
        // The storage has lost a long name, so that node stays until the kernel forgets it.
      }
    }
  }

  private void repeat(Duration interval, Runnable task) {
    long millis = interval.toMillis();
    var _ = timer.scheduleWithFixedDelay(task, millis, millis, TimeUnit.MILLISECONDS);
  }
}
