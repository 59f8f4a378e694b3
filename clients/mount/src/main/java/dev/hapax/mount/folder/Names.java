package dev.hapax.mount.folder;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hapax.crypto.Key;
import dev.hapax.mount.format.UnreadableException;
import dev.hapax.posix.FileNames;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;

/** Translates between the names that programs see, which are any bytes, and the stored names. */
public final class Names {
  public static final int MAX_BYTES = 255;

  private final Path root;
  private final boolean encrypted;
  private final NameCipher cipher;
  private final LongNames longNames;

  /**
   * Link targets have their own key, or the storage could turn a target such as ../x into a name.
   */
  private final NameCipher targets;

  Names(Path root, boolean encrypted, Key key) {
    this.root = root;
    this.encrypted = encrypted;
    cipher = new NameCipher(key, "mount names");
    longNames = new LongNames(root.resolve(BackingFolder.METADATA_FOLDER));
    targets = new NameCipher(key, "mount link targets");
  }

  public Path storedOf(byte[] name, boolean isAtTop) throws IOException {
    if (name.length > MAX_BYTES) {
      throw new FileSystemException(null, null, "File name too long");
    }
    Path stored =
        encrypted ? Path.of(LongNames.storedOf(cipher.encrypt(name))) : FileNames.pathOf(name);
    if (isAtTop && isHiddenAtTop(stored)) {
      throw new AccessDeniedException(stored.toString());
    }
    return stored;
  }

  /**
   * Also stores a long name. This must come before an entry gets the name, or a listing would fail.
   */
  public Path storedOfNew(byte[] name, boolean isAtTop) throws IOException {
    Path stored = storedOf(name, isAtTop);
    if (encrypted) {
      longNames.store(cipher.encrypt(name));
    }
    return stored;
  }

  /** The path is relative to the mount's root. */
  public Path backingOf(String path) throws IOException {
    Path backing = root;
    for (Path name : Path.of(path)) {
      backing = backing.resolve(storedOf(FileNames.bytesOf(name), backing.equals(root)));
    }
    return backing;
  }

  /** Tells whether this entry in the backing folder's root is hidden from the mount. */
  public boolean isHiddenAtTop(Path stored) {
    return stored.endsWith(BackingFolder.METADATA_FOLDER)
        || (encrypted && stored.endsWith("lost+found"));
  }

  public byte[] plainOf(Path stored) throws UnreadableException {
    return encrypted
        ? cipher.decrypt(longNames.ciphertextOf(stored.toString()))
        : FileNames.bytesOf(stored);
  }

  /** A link's target is content, so it is encrypted even where names are not. */
  public Path backingTargetOf(byte[] target) {
    return Path.of(targets.encrypt(target));
  }

  public Path backingTargetOf(String target) {
    return backingTargetOf(target.getBytes(UTF_8));
  }

  public byte[] targetOf(byte[] stored) throws UnreadableException {
    return targets.decrypt(new String(stored, US_ASCII));
  }
}
