package dev.hapax.cli.volume;

import com.google.protobuf.ByteString;
import dev.hapax.cli.invocation.Invocation;
import dev.hapax.protocol.Bytes;
import dev.hapax.sdk.ClientSettings;
import dev.hapax.sdk.trust.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Where a volume is served unless the user chooses. It is the same from one run to the next. */
final class DefaultSocket {
  /** A socket's whole path has little more than 100 bytes. */
  private static final int MAX_NAME_LENGTH = 16;

  private DefaultSocket() {}

  /** Returns the socket's path, which differs by server and profile, and makes its folder. */
  static Path of(String volume, Invocation invocation) throws IOException {
    ClientSettings settings = invocation.settings();
    Path runtime = Path.of(invocation.variables().getOrDefault("XDG_RUNTIME_DIR", ""));
    Path folder =
        runtime.isAbsolute() ? runtime.resolve("hapax") : settings.folder().resolve("sockets");
    Files.createDirectories(folder, PrivateFiles.permissions(folder, "rwx------"));
    String identity =
        String.join(
            "\n", settings.folder().toString(), settings.get("HAPAX_URL").orElse(""), volume);
    String shown = volume.substring(0, Math.min(volume.length(), MAX_NAME_LENGTH));
    return folder.resolve(
        "%s-%s.sock"
            .formatted(
                shown.replaceAll("[^\\w.-]", "_"),
                Bytes.hex(Bytes.sha256(ByteString.copyFromUtf8(identity)).substring(0, 4))));
  }
}
