package dev.hapax.sdk.backup.restore;

import dev.hapax.posix.Descriptor;
import dev.hapax.posix.FileNames;
import dev.hapax.posix.FileStatus;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;

/** The folder of the restoring profile's pins. A restore skips it, lest it roll the pins back. */
public record ProtectedFolder(Path path, Consumer<String> notices) {
  boolean is(FileStatus status) throws IOException {
    boolean isIt =
        status
            .identity()
            .equals(
                Descriptor.WORKING_FOLDER
                    .statusOf(FileNames.bytesOf(path), /* follows= */ true)
                    .identity());
    if (isIt) {
      notices.accept("Left " + path + " as it is, since it holds this profile's pins.");
    }
    return isIt;
  }
}
