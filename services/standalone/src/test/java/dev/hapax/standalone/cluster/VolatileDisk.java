package dev.hapax.standalone.cluster;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeoutException;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.cryptomator.jfuse.api.DirFiller;
import org.cryptomator.jfuse.api.Errno;
import org.cryptomator.jfuse.api.FileInfo;
import org.cryptomator.jfuse.api.Fuse;
import org.cryptomator.jfuse.api.FuseBuilder;
import org.cryptomator.jfuse.api.FuseMountFailedException;
import org.cryptomator.jfuse.api.FuseOperations;
import org.cryptomator.jfuse.api.Stat;
import org.cryptomator.jfuse.api.Statvfs;
import org.cryptomator.jfuse.api.TimeSpec;

/**
 * A FUSE file system over a folder, whose files lose what was not synced when the power fails. New,
 * renamed and deleted names last, as they do on a journalling file system that syncs often.
 */
final class VolatileDisk implements FuseOperations, AutoCloseable {
  private static final int O_TRUNC = 01000;

  private interface Call {
    int on(Path file) throws IOException;
  }

  private interface Change {
    void on(Path file) throws IOException;
  }

  final Path mountPoint;
  private final Path backing;
  private final FuseBuilder builder = Fuse.builder();

  /** By inode, which is also the handle. They stay open until the power fails. */
  private final Map<Long, VolatileFile> files = new ConcurrentHashMap<>();

  private Fuse fuse;

  /** Skips the test where there is no FUSE. */
  VolatileDisk(Path folder) throws IOException {
    assumeTrue(Files.isWritable(Path.of("/dev/fuse")), "SKIPPED: there is no /dev/fuse");
    backing = Files.createDirectories(folder.resolve("backing"));
    mountPoint = Files.createDirectories(folder.resolve("mounted"));
    builder.setLibraryPath(System.getenv().getOrDefault("HAPAX_LIBFUSE", library()));
    mount();
  }

  /** Its users must have ended. Returns how many appended bytes were lost. */
  long losePower(RandomGenerator random) throws IOException {
    // Unmounting also empties the kernel's cache.
    close();
    long lost = 0;
    for (VolatileFile file : files.values()) {
      lost += file.losePower(random);
    }
    files.clear();
    mount();
    return lost;
  }

  @Override
  public void close() throws IOException {
    try {
      fuse.close();
    } catch (TimeoutException e) {
      throw new IOException(mountPoint + " is still in use", e);
    }
  }

  private static String library() {
    String machine = System.getProperty("os.arch").equals("amd64") ? "x86_64" : "aarch64";
    return Stream.of("/usr/lib/" + machine + "-linux-gnu", "/usr/lib64", "/usr/lib")
        .map(it -> it + "/libfuse3.so.3")
        .filter(it -> Files.exists(Path.of(it)))
        .findFirst()
        .orElseThrow();
  }

  private void mount() throws IOException {
    fuse = builder.build(this);
    try {
      fuse.mount("volatile", mountPoint, "-oauto_unmount");
    } catch (FuseMountFailedException e) {
      throw new IOException(e);
    }
  }

  @Override
  public Errno errno() {
    return builder.errno();
  }

  @Override
  public Set<Operation> supportedOperations() {
    return EnumSet.of(
        Operation.GET_ATTR,
        Operation.READ_DIR,
        Operation.MKDIR,
        Operation.RMDIR,
        Operation.UNLINK,
        Operation.RENAME,
        Operation.CHMOD,
        Operation.UTIMENS,
        Operation.STATFS,
        Operation.CREATE,
        Operation.OPEN,
        Operation.READ,
        Operation.WRITE,
        Operation.TRUNCATE,
        Operation.FSYNC);
  }

  @Override
  public int getattr(String path, Stat stat, FileInfo info) {
    return change(
        path,
        file -> {
          Map<String, Object> seen =
              Files.readAttributes(file, "unix:mode,uid,gid,size,lastModifiedTime");
          stat.setMode((int) seen.get("mode"));
          stat.setUid((int) seen.get("uid"));
          stat.setGid((int) seen.get("gid"));
          stat.setNLink((short) 1);
          stat.setSize((long) seen.get("size"));
          stat.mTime().set(((FileTime) seen.get("lastModifiedTime")).toInstant());
        });
  }

  @Override
  public int readdir(String path, DirFiller filler, long offset, FileInfo info, int flags) {
    return change(
        path,
        folder -> {
          try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder)) {
            for (Path entry : entries) {
              filler.fill(entry.getFileName().toString());
            }
          }
        });
  }

  @Override
  public int mkdir(String path, int mode) {
    return change(path, Files::createDirectory);
  }

  @Override
  public int rmdir(String path) {
    return change(path, Files::delete);
  }

  @Override
  public int unlink(String path) {
    return change(path, Files::delete);
  }

  @Override
  public int rename(String from, String to, int flags) {
    return change(from, file -> Files.move(file, resolve(to), StandardCopyOption.ATOMIC_MOVE));
  }

  @Override
  public int chmod(String path, int mode, FileInfo info) {
    return change(path, file -> Files.setAttribute(file, "unix:mode", mode));
  }

  @Override
  public int utimens(String path, TimeSpec accessed, TimeSpec modified, FileInfo info) {
    return change(
        path,
        file -> {
          if (modified.getOptional().isPresent()) {
            Files.setLastModifiedTime(file, FileTime.from(modified.get()));
          }
        });
  }

  @Override
  public int statfs(String path, Statvfs stat) {
    stat.setBsize(4096);
    stat.setFrsize(4096);
    stat.setBlocks(backing.toFile().getTotalSpace() / 4096);
    stat.setBfree(backing.toFile().getUsableSpace() / 4096);
    stat.setBavail(stat.getBfree());
    stat.setNameMax(255);
    return 0;
  }

  @Override
  public int create(String path, int mode, FileInfo info) {
    int result = change(path, Files::createFile);
    return result == 0 ? open(path, info) : result;
  }

  @Override
  public int open(String path, FileInfo info) {
    return change(
        path,
        file -> {
          info.setFh(track(file));
          if ((info.getFlags() & O_TRUNC) != 0) {
            files.get(info.getFh()).resize(0);
          }
        });
  }

  @Override
  public int read(String path, ByteBuffer into, long count, long offset, FileInfo info) {
    return call(path, _ -> files.get(info.getFh()).read(into, offset));
  }

  @Override
  public int write(String path, ByteBuffer bytes, long count, long offset, FileInfo info) {
    return call(path, _ -> files.get(info.getFh()).write(bytes, offset));
  }

  @Override
  public int truncate(String path, long size, FileInfo info) {
    return change(path, file -> files.get(track(file)).resize(size));
  }

  @Override
  public int fsync(String path, int dataOnly, FileInfo info) {
    return change(path, _ -> files.get(info.getFh()).sync());
  }

  private synchronized long track(Path file) throws IOException {
    long inode = (long) Files.getAttribute(file, "unix:ino");
    if (!files.containsKey(inode)) {
      files.put(inode, new VolatileFile(file));
    }
    return inode;
  }

  private Path resolve(String path) {
    return backing.resolve(path.substring(1));
  }

  private int change(String path, Change change) {
    return call(
        path,
        file -> {
          change.on(file);
          return 0;
        });
  }

  private int call(String path, Call call) {
    try {
      return call.on(resolve(path));
    } catch (NoSuchFileException e) {
      return -errno().enoent();
    } catch (FileAlreadyExistsException e) {
      return -errno().eexist();
    } catch (DirectoryNotEmptyException e) {
      return -errno().enotempty();
    } catch (IOException e) {
      return -errno().eio();
    }
  }
}
