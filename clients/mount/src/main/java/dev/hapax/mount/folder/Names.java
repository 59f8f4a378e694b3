package dev.hapax.mount.folder;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hapax.crypto.Key;
import dev.hapax.mount.format.Unreadable;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Between the names that programs see and those in the backing folder. */
public final class Names {
  private final Path root;
  private final boolean encrypted;
  private final NameCipher cipher;

  /** Under another key, or a target such as ../x could be made a name. */
  private final NameCipher targets;

  Names(Path root, boolean encrypted, Key key) {
    this.root = root;
    this.encrypted = encrypted;
    cipher = new NameCipher(key, "mount names");
    targets = new NameCipher(key, "mount link targets");
  }

  public int maxNameBytes() {
    return encrypted ? NameCipher.MAX_NAME_BYTES : 255;
  }

  /** The path starts at the mount's root. */
  public Path backingOf(String path) throws IOException {
    Path backing = root;
    for (String name : path.split("/", -1)) {
      if (name.getBytes(UTF_8).length > maxNameBytes()) {
        throw new FileSystemException(path, null, "File name too long");
      }
      backing =
          name.isEmpty()
              ? backing
              : backing.resolve(encrypted ? cipher.encrypt(checked(name)) : checked(name));
    }
    if (backing.startsWith(root.resolve(BackingFolder.OWN))) {
      throw new AccessDeniedException(path);
    }
    return backing;
  }

  /** Empty for the folder's own files. */
  public Optional<String> plainOf(Path backing) throws Unreadable {
    String name = String.valueOf(backing.getFileName());
    boolean isOwn =
        backing.equals(root.resolve(BackingFolder.OWN))
            || (encrypted && backing.equals(root.resolve("lost+found")));
    return isOwn ? Optional.empty() : Optional.of(encrypted ? cipher.decrypt(name) : name);
  }

  /** Always encrypted: a target is content. */
  public Path backingTargetOf(String target) throws IOException {
    return Path.of(targets.encrypt(checked(target)));
  }

  public String targetOf(Path link) throws IOException {
    return targets.decrypt(Files.readSymbolicLink(link).toString());
  }

  /** Bytes that are not UTF-8 arrive as U+FFFD, and would all become one name. */
  private static String checked(String text) throws IOException {
    if (text.indexOf('\uFFFD') >= 0) {
      throw new FileSystemException(
          text, null, "Invalid or incomplete multibyte or wide character");
    }
    return text;
  }
}
