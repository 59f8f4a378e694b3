package dev.hapax.sdk.backup.create;

import com.google.protobuf.ByteString;
import dev.hapax.posix.Descriptor;
import dev.hapax.posix.FileStatus;
import dev.hapax.sdk.backup.tree.TreePath;
import java.io.IOException;

/**
 * A file or folder that a walk has found. It can be opened only while it is being visited.
 *
 * @param name its name in the snapshot
 * @param lookup its name in {@code folder}, or a path that the user has given
 */
record SourceFile(
    ByteString name,
    TreePath displayPath,
    Descriptor folder,
    byte[] lookup,
    boolean follows,
    FileStatus status) {
  Descriptor openFile() throws IOException {
    return folder.openFile(lookup, follows);
  }

  Descriptor openFolder() throws IOException {
    return folder.openFolder(lookup, follows);
  }

  Descriptor openPath() throws IOException {
    return folder.openPath(lookup);
  }
}
