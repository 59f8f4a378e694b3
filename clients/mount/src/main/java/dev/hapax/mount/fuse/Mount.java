package dev.hapax.mount.fuse;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.hapax.mount.folder.BackingFolder;
import dev.hapax.mount.format.FileKeys;
import dev.hapax.protocol.Refusal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.cryptomator.jfuse.api.Fuse;
import org.cryptomator.jfuse.api.FuseBuilder;
import org.cryptomator.jfuse.api.FuseMountFailedException;

/** A backing folder, mounted through libfuse 3 on Linux. */
public final class Mount implements AutoCloseable {
  private static final String LIBRARY = "libfuse3.so.3";
  private static final Duration COMMIT_INTERVAL = Duration.ofSeconds(5);

  private final OpenFiles files;
  private final Fuse fuse;
  private final String source = "hapax-" + ProcessHandle.current().pid();
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(Thread.ofPlatform().daemon().factory());

  /** The listener hears why a request has failed with EIO. */
  public Mount(BackingFolder folder, Path mountPoint, boolean checksData, Consumer<String> failures)
      throws IOException {
    FileKeys keys = folder.keys(checksData);
    files = new OpenFiles(keys);
    FuseBuilder builder = Fuse.builder();
    builder.setLibraryPath(library().toString());
    var operations = new Operations(builder.errno(), folder.names(), keys, files, failures);
    fuse = builder.build(operations);
    JfuseGaps.bindLink(fuse, operations);
    try {
      fuse.mount(
          "hapax", mountPoint.toRealPath(), "-odefault_permissions,subtype=hapax,fsname=" + source);
    } catch (FuseMountFailedException e) {
      throw new IOException(
          "cannot mount on "
              + mountPoint
              + "; fusermount3 must be installed, and this user must own that folder",
          e);
    }
    var _ =
        timer.scheduleWithFixedDelay(
            files::commitAll,
            COMMIT_INTERVAL.toMillis(),
            COMMIT_INTERVAL.toMillis(),
            TimeUnit.MILLISECONDS);
  }

  /** Says what is missing before anything is written. */
  public static void requirePossible(Path backing, Path mountPoint) throws IOException {
    Refusal.require(
        Files.exists(Path.of("/dev/fuse")),
        "a mount needs Linux with /dev/fuse; hapax mount decrypt does not");
    var _ = library();
    Path outer = backing.toRealPath();
    Path inner = mountPoint.toRealPath();
    Refusal.require(
        !inner.startsWith(outer) && !outer.startsWith(inner),
        "neither of the backing folder and the mount point may lie in the other");
    try (Stream<Path> entries = Files.list(inner)) {
      Refusal.require(entries.findAny().isEmpty(), mountPoint + " is not empty");
    }
  }

  /** False once someone has unmounted it. */
  public boolean isMounted() {
    try {
      return Files.readString(Path.of("/proc/self/mounts"), ISO_8859_1)
          .lines()
          .anyMatch(it -> it.startsWith(source + " "));
    } catch (IOException e) {
      return true;
    }
  }

  /** Programs that still have files open get errors from now on. What they have written is kept. */
  @Override
  public void close() throws IOException {
    timer.shutdown();
    files.commitAll();
    try {
      fuse.close();
    } catch (TimeoutException stillInUse) {
      // It is detached all the same, and goes with this process.
    }
    if (!files.commitAll()) {
      throw new IOException("some writes to files that were still open could not be stored");
    }
  }

  private static Path library() {
    String named = System.getenv("HAPAX_LIBFUSE");
    Stream<Path> places =
        named != null
            ? Stream.of(Path.of(named))
            : Stream.of(
                    "/usr/lib/x86_64-linux-gnu",
                    "/usr/lib/aarch64-linux-gnu",
                    "/lib/x86_64-linux-gnu",
                    "/lib/aarch64-linux-gnu",
                    "/usr/lib64",
                    "/usr/lib",
                    "/usr/local/lib")
                .map(it -> Path.of(it, LIBRARY));
    return places
        .filter(Files::exists)
        .findFirst()
        .orElseThrow(() ->
            Refusal.invalid(
                LIBRARY + " was not found; install fuse3, or set HAPAX_LIBFUSE to that file"));
  }
}
