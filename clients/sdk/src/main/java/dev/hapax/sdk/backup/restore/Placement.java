package dev.hapax.sdk.backup.restore;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.hapax.posix.ErrnoException;
import dev.hapax.posix.FileNames;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.backup.Entry;
import java.io.IOException;
import java.util.Arrays;

/**
 * How a file gets its name. Where it may replace another, it is made under a temporary name first.
 * So a failure leaves the old file as it was, and nothing is written through a link.
 */
final class Placement {
  private final TargetFolder folder;
  private final byte[] name;
  private final byte[] draft;

  /**
   * One that takes long is always made under the temporary name, or a kill would leave half of it.
   */
  Placement(TargetFolder folder, Entry entry, boolean takesLong) throws IOException {
    this.folder = folder;
    name = nameOf(entry);
    draft =
        folder.isNew() && !takesLong
            ? name
            : (".hapax-restore-"
                    + Bytes.hex(
                        Bytes.sha256(folder.salt().concat(entry.getName())).substring(0, 8)))
                .getBytes(US_ASCII);
    if (!folder.isNew()) {
      // A restore that was killed may have left it.
      discard();
    }
  }

  /** Whoever has the bucket's key can write any name into a snapshot. */
  static byte[] nameOf(Entry entry) throws IOException {
    byte[] name = entry.getName().toByteArray();
    if (!FileNames.isName(name)) {
      throw new IOException("no file can have this name");
    }
    return name;
  }

  /** The name to make it under. */
  byte[] draft() {
    return draft;
  }

  void commit() throws IOException {
    if (Arrays.equals(draft, name)) {
      return;
    }
    try {
      try {
        folder.descriptor().rename(draft, name);
      } catch (ErrnoException e) {
        e.rethrowUnless(ErrnoException.EISDIR);
        folder.descriptor().removeFolder(name);
        folder.descriptor().rename(draft, name);
      }
    } catch (IOException e) {
      discard();
      throw e;
    }
  }

  void discard() throws IOException {
    try {
      folder.descriptor().remove(draft);
    } catch (ErrnoException e) {
      e.rethrowUnless(ErrnoException.ENOENT);
    }
  }
}
