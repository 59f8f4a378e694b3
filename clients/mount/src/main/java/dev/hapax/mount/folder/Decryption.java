package dev.hapax.mount.folder;

import dev.hapax.mount.format.BackingFile;
import dev.hapax.mount.format.EncryptedFile;
import dev.hapax.mount.format.FileKeys;
import dev.hapax.mount.format.Layout;
import dev.hapax.protocol.Refusal;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Writes a backing folder's files in the clear, without FUSE, and changes nothing in it. */
public final class Decryption implements FolderWalk.Visitor {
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
      Files.createFile(
          copy, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
      try (var out = new BackingFile(copy, true)) {
        for (long at = 0; at < file.size(); at += buffer.limit()) {
          file.read(at, buffer.clear());
          // Holes stay holes.
          if (at + buffer.flip().limit() == file.size()
              || !Layout.isZeros(buffer.array(), 0, buffer.limit())) {
            out.write(at, buffer);
          }
        }
      } catch (IOException e) {
        Files.delete(copy);
        throw e;
      }
    }
    leave(backing, plain);
    files++;
  }

  @Override
  public void link(Path backing, Path plain, String to) throws IOException {
    Files.createSymbolicLink(target.resolve(plain), Path.of(to));
  }

  @Override
  public void enter(Path backing, Path plain) throws IOException {
    Files.createDirectory(target.resolve(plain));
  }

  /** Modes are not authenticated, so no set-id bit is carried over. */
  @Override
  public void leave(Path backing, Path plain) throws IOException {
    Files.setLastModifiedTime(target.resolve(plain), Files.getLastModifiedTime(backing));
    Files.setPosixFilePermissions(target.resolve(plain), Files.getPosixFilePermissions(backing));
  }
}
