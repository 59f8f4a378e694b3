package dev.hapax.sdk.backup.restore;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.hapax.posix.ErrnoException;
import dev.hapax.posix.FileNames;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.backup.Entry;
import java.io.IOException;
import java.util.Arrays;

/**
 * Gives a restored file its name. A file that may replace another is first made under a temporary
 * name. So a failure leaves the old file intact, and nothing is written through a link.
 */
final class Placement {
  private final TargetFolder folder;
  private final byte[] name;
  private final byte[] initialName;

  /** A file that takes long always gets a temporary name, or a kill would leave half of it. */
  Placement(TargetFolder folder, Entry entry, boolean takesLong) throws IOException {
    this.folder = folder;
    name = nameOf(entry);
    initialName =
        folder.isNew() && !takesLong
            ? name
            : (".hapax-restore-"
                    + Bytes.hex(
                        Bytes.sha256(folder.salt().concat(entry.getName())).substring(0, 8)))
                .getBytes(US_ASCII);
    if (!folder.isNew()) {
      // A restore that was killed may have left the temporary file.
      discard();
    }
  }

  /** Validates the name, since whoever has the bucket's key can put any name in a snapshot. */
  static byte[] nameOf(Entry entry) throws IOException {
    byte[] name = entry.getName().toByteArray();
    if (!FileNames.isName(name)) {
      throw new IOException("no file can have this name");
    }
    return name;
  }

  /** Returns the name under which to create the file. */
  byte[] initialName() {
    return initialName;
  }

  void commit() throws IOException {
    if (Arrays.equals(initialName, name)) {
      return;
    }
    try {
      try {
        folder.descriptor().rename(initialName, name);
      } catch (ErrnoException e) {
        e.rethrowUnless(ErrnoException.EISDIR);
        folder.descriptor().removeFolder(name);
        folder.descriptor().rename(initialName, name);
      }
    } catch (IOException e) {
      discard();
      throw e;
    }
  }

  void discard() throws IOException {
    try {
      folder.descriptor().remove(initialName);
    } catch (ErrnoException e) {
      e.rethrowUnless(ErrnoException.ENOENT);
    }
  }
}
