package dev.hapax.mount.folder;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.hapax.mount.format.BackingFile;
import dev.hapax.mount.format.EncryptedFile;
import dev.hapax.mount.format.FileKeys;
import dev.hapax.mount.format.Layout;
import dev.hapax.posix.FileStatus;
import dev.hapax.posix.Libc;
import dev.hapax.posix.SparseFiles;
import dev.hapax.protocol.Refusal;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Writes a backing folder's files in the clear, without FUSE, and changes nothing in it. */
public final class Decryption implements FolderWalk.Visitor {
  private static final int SETUID_AND_SETGID = 06000;

  private final FileKeys keys;
  private final Path target;
  private final ByteBuffer buffer = ByteBuffer.allocate(64 * Layout.BLOCK);
  private long files;

  private Decryption(FileKeys keys, Path target) {
    this.keys = keys;
    this.target = target;
  }

  /**
   * The target must be empty or absent. A damaged file is reported and left out. Returns the number
   * of files.
   */
  public static long run(
      BackingFolder folder, Path target, boolean checksData, Consumer<String> problems)
      throws IOException {
    FileKeys keys = folder.keys(checksData);
    Refusal.require(
        !target.toFile().getCanonicalFile().toPath().startsWith(folder.root),
        "the target lies in the backing folder, where plain files must not go");
    try (Stream<Path> entries = Files.list(Files.createDirectories(target))) {
      Refusal.require(entries.findAny().isEmpty(), target + " is not empty");
    }
    var decryption = new Decryption(keys, target);
    FolderWalk.run(folder, problems, decryption);
    return decryption.files;
  }

  @Override
  public void file(Path backing, Path plain) throws IOException {
    Path copy = target.resolve(plain);
    try (var source = new BackingFile(backing, false)) {
      var file = new EncryptedFile(source, keys);
      Files.createFile(copy, ownerOnly("rw-------"));
      try (FileChannel out = FileChannel.open(copy, StandardOpenOption.WRITE)) {
        for (long at = 0; at < file.size(); at += buffer.position()) {
          file.read(at, buffer.clear());
          SparseFiles.write(out, at, buffer.array(), buffer.position());
        }
        SparseFiles.extend(out, file.size());
      } catch (IOException e) {
        Files.delete(copy);
        throw e;
      }
    }
    files++;
    int mode = modeOf(backing);
    copyTime(backing, plain);
    // Modes are not authenticated, so the storage could have made any program setuid.
    Files.setAttribute(copy, "unix:mode", mode & ~SETUID_AND_SETGID);
    if ((mode & SETUID_AND_SETGID) != 0) {
      throw new IOException("it was written, but its setuid or setgid bit was skipped");
    }
  }

  @Override
  public void link(Path backing, Path plain, byte[] to) throws IOException {
    Libc.createLink(target.resolve(plain), to);
    copyTime(backing, plain);
  }

  @Override
  public void enter(Path backing, Path plain) throws IOException {
    Files.createDirectory(target.resolve(plain), ownerOnly("rwx------"));
  }

  @Override
  public void leave(Path backing, Path plain) throws IOException {
    copyTime(backing, plain);
    Files.setAttribute(target.resolve(plain), "unix:mode", modeOf(backing));
  }

  private void copyTime(Path backing, Path plain) throws IOException {
    Libc.setModified(target.resolve(plain), FileStatus.modifiedOf(backing, NOFOLLOW_LINKS));
  }

  private static int modeOf(Path backing) throws IOException {
    return (Integer) Files.getAttribute(backing, "unix:mode", NOFOLLOW_LINKS) & 07777;
  }

  private static FileAttribute<?> ownerOnly(String permissions) {
    return PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions));
  }
}
