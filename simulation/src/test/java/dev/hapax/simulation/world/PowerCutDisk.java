package dev.hapax.simulation.world;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/**
 * A disk in memory that promises no more than POSIX: content is durable after a sync of its file,
 * and a new, renamed or deleted name after a sync of its folder.
 */
public final class PowerCutDisk {
  public enum Operation {
    CREATE,
    WRITE,
    SYNC,
    RENAME,
    DELETE,
    MKDIR
  }

  /** It may block, cut the power, or throw to fail the operation. A rename names its target. */
  public interface Listener {
    void before(Operation operation, String path) throws IOException;
  }

  private final DiskTree tree = new DiskTree();
  private Listener listener = (_, _) -> {};
  private DiskBoot boot = newBoot();

  /** The path, and every path and channel that comes from it, works until the next cut. */
  public Path path(String path) {
    return boot.getPath(path);
  }

  public void listen(Listener listener) {
    this.listener = listener;
  }

  /** Keeps, drops or tears each unsynced change. One time in four it drops them all. */
  public void cutPower(RandomGenerator random) {
    cutPower(random, random.nextInt(4) / 3.0);
  }

  public void cutPowerDroppingAll() {
    cutPower(new SplittableRandom(0), 0);
  }

  /** Absolute paths, in order. */
  public List<String> files() {
    return List.copyOf(tree.files().keySet());
  }

  public int size(String path) {
    return file(path).size();
  }

  public long totalBytes() {
    return tree.files().values().stream().mapToLong(DiskFile::size).sum();
  }

  /** Like the other kinds of damage, this is durable at once and the listener is not told. */
  public void flipByte(String path, int offset) {
    DiskFile file = file(path);
    ByteBuffer old = ByteBuffer.allocate(1);
    file.read(old, Objects.checkIndex(offset, file.size()));
    file.write(offset, new byte[] {(byte) ~old.get(0)});
    file.sync();
  }

  public void truncate(String path, int size) {
    DiskFile file = file(path);
    file.truncate(size);
    file.sync();
  }

  /** Syncs the file's folder too. */
  public void remove(String path) {
    var _ = file(path);
    DiskPath name = boot.getPath(path);
    var folder = (DiskFolder) tree.find(name.getParent().names());
    tree.change(new DiskTree.Edit(folder, name.names().getLast(), null));
    tree.sync(folder);
  }

  private void cutPower(RandomGenerator random, double survivalRate) {
    boot.close();
    tree.cutPower(random, survivalRate);
    boot = newBoot();
  }

  private DiskBoot newBoot() {
    return new DiskBoot(tree, (operation, path) -> listener.before(operation, path));
  }

  private DiskFile file(String path) {
    if (tree.find(boot.getPath(path).names()) instanceof DiskFile file) {
      return file;
    }
    throw new IllegalArgumentException("no file is called " + path);
  }
}
