package dev.hapax.simulation;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.BlobStore;
import dev.hapax.blobstore.FileBlobStore;
import dev.hapax.simulation.world.PowerCutDisk;
import dev.hapax.simulation.world.SimulatedProcess;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/**
 * The real blob store, from one boot to the next. Changes run in a process of its own, so a node
 * that is killed holds none of its locks, and that node's last write may land late.
 */
final class SimulatedBlobStore implements BlobStore {
  static final String ROOT = "/blobs";

  final SimulatedProcess process;

  /** Each read of a range takes this long. */
  Duration readTime = Duration.ZERO;

  private final Run run;
  private final BlobStore files;

  SimulatedBlobStore(Run run, PowerCutDisk disk) throws IOException {
    this.run = run;
    process = run.scheduler.newProcess("storage");
    files = new FileBlobStore(disk.path(ROOT));
  }

  /** For keymgr, which dies only together with the store. */
  BlobStore direct() {
    return files;
  }

  @Override
  public void put(String name, List<ByteString> parts) {
    change("write " + name, () -> files.put(name, parts));
  }

  @Override
  public void delete(String name) {
    change("delete " + name, () -> files.delete(name));
  }

  @Override
  public ByteString read(String name, long offset, int length) {
    if (run.oneIn(8)) {
      run.maybeStall();
    }
    if (readTime.isPositive()) {
      run.scheduler.pause(readTime);
    }
    run.scheduler.yieldNow();
    return files.read(name, offset, length);
  }

  @Override
  public ByteString read(String name) {
    run.scheduler.yieldNow();
    return files.read(name);
  }

  @Override
  public boolean exists(String name) {
    return files.exists(name);
  }

  @Override
  public boolean isEmpty() {
    return files.isEmpty();
  }

  @Override
  public List<Listed> list(String folder, String after, int limit) {
    run.scheduler.yieldNow();
    return files.list(folder, after, limit);
  }

  private void change(String what, Runnable change) {
    run.runIn(
        process,
        () -> {
          if (run.oneIn(4)) {
            run.maybeStall();
          }
          change.run();
          run.note(what);
        });
  }
}
