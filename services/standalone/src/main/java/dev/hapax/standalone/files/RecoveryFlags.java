package dev.hapax.standalone.files;

import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flag for where {@code serve} and {@code cluster} put the owner's key and the shares. */
public final class RecoveryFlags {
  @Option(
      names = "--recovery-dir",
      paramLabel = "DIR",
      description =
          "Outside --data: gets a folder with this cluster's owner key and recovery shares (default: $XDG_DATA_HOME/hapax/recovery).")
  private @Nullable Path chosen;

  /** The default is checked only when it is needed, since a server may have no home. */
  public RecoveryFiles filesFor(Path data) throws IOException {
    if (chosen != null) {
      var files = new RecoveryFiles(chosen.toAbsolutePath(), data, /* isChosen= */ true);
      files.requireOutsideData();
      return files;
    }
    Path xdg = Path.of(System.getenv().getOrDefault("XDG_DATA_HOME", ""));
    String home = System.getenv().getOrDefault("HOME", System.getProperty("user.home"));
    return RecoveryFiles.byDefault(
        (xdg.isAbsolute() ? xdg : Path.of(home, ".local/share")).resolve("hapax/recovery"), data);
  }
}
