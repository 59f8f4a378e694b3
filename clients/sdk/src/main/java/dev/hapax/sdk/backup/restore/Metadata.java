package dev.hapax.sdk.backup.restore;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.hapax.posix.Descriptor;
import dev.hapax.posix.ErrnoException;
import dev.hapax.posix.ExtendedAttributes;
import dev.hapax.posix.FileStatus;
import dev.hapax.posix.Libc;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.backup.Attribute;
import dev.hapax.protocol.backup.Entry;
import dev.hapax.sdk.backup.store.Times;
import dev.hapax.sdk.backup.tree.TreePath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Gives a file the owner, attributes, mode and time of its entry. */
final class Metadata {
  private static final int USER = Libc.userId();
  private static final boolean IS_ROOT = USER == 0;
  private static final int SET_ID_BITS = 06000;

  private Metadata() {}

  /**
   * The order matters: a chown clears set-id bits and capabilities, and an ACL changes the mode.
   */
  static void apply(Descriptor file, Entry entry, TreePath path, Problems problems) {
    boolean hasOwner = setOwner(file, entry, path, problems);
    problems.attempt(
        path, "its extended attributes are not all set: ", () -> setAttributes(file, entry));
    if (!FileStatus.isLink(entry.getMode())) {
      // A set-id program must not run as a different user after the restore.
      int mode =
          hasOwner || FileStatus.isFolder(entry.getMode())
              ? entry.getMode()
              : entry.getMode() & ~SET_ID_BITS;
      problems.attempt(path, "its mode is not set: ", () -> file.setMode(mode));
    }
    if (entry.hasModified()) {
      problems.attempt(
          path,
          "its time is not set: ",
          () -> file.setModified(Times.instantOf(entry.getModified())));
    }
  }

  static boolean mayChange(FileStatus status) {
    return IS_ROOT || status.uid() == USER;
  }

  /** Returns whether the file has the owner that a restore would give it. */
  static boolean hasOwner(FileStatus status, Entry entry) {
    return IS_ROOT
        ? status.uid() == entry.getUid() && status.gid() == entry.getGid()
        : status.uid() == USER;
  }

  /** Reports a failure only to root, because no other user can give a file away. */
  private static boolean setOwner(Descriptor file, Entry entry, TreePath path, Problems problems) {
    try {
      file.setOwner(entry.getUid(), entry.getGid());
      return entry.getUid() != -1 && entry.getGid() != -1;
    } catch (IOException e) {
      if (IS_ROOT) {
        problems.report(path, "its owner is not set: " + ErrnoException.reasonOf(e));
      } else {
        setGroupIfMember(file, entry.getGid());
      }
      return false;
    }
  }

  private static void setGroupIfMember(Descriptor file, int gid) {
    try {
      file.setOwner(-1, gid);
    } catch (IOException e) {
      // The file keeps the user's own group.
    }
  }

  private static void setAttributes(Descriptor file, Entry entry) throws IOException {
    var attributes = new ExtendedAttributes(file);
    // Reversing sets ACLs after user attributes, since an ACL may remove the right to set those.
    List<Attribute> missing = new ArrayList<>(entry.getAttributesList().reversed());
    for (byte[] name : attributes.names()) {
      Attribute present =
          Attribute.newBuilder()
              .setName(Bytes.wrap(name))
              .setValue(Bytes.wrap(attributes.get(name).orElse(new byte[0])))
              .build();
      // A new file inherits ACLs from its folder. Security labels are left to the system.
      if (!missing.remove(present) && !isPrivileged(name)) {
        attributes.remove(name);
      }
    }
    IOException failure = null;
    for (Attribute attribute : missing) {
      byte[] name = attribute.getName().toByteArray();
      try {
        attributes.set(name, attribute.getValue().toByteArray());
      } catch (IOException e) {
        failure = IS_ROOT || !isPrivileged(name) ? e : failure;
      }
    }
    if (failure != null) {
      throw failure;
    }
  }

  private static boolean isPrivileged(byte[] name) {
    String text = new String(name, ISO_8859_1);
    return !text.startsWith("user.") && !text.startsWith("system.posix_acl_");
  }
}
