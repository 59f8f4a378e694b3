package dev.hapax.sdk.backup.restore;

import dev.hapax.posix.Descriptor;
import dev.hapax.posix.FileNames;
import dev.hapax.posix.FileStatus;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;

/** The pins of the profile that restores. Older ones would make it forget what it has seen. */
public record KeptFolder(Path path, Consumer<String> notices) {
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
