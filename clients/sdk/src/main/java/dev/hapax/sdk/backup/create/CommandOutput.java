package dev.hapax.sdk.backup.create;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import dev.hapax.posix.FileNames;
import dev.hapax.protocol.Refusal;
import dev.hapax.sdk.backup.tree.Patterns;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.List;

/** A command's standard output, as the only file of a snapshot. */
final class CommandOutput {
  private final List<String> names;
  private final ProcessBuilder command;

  CommandOutput(String path, ProcessBuilder command) {
    this.command = command;
    names = Patterns.namesOf(path);
    Refusal.require(
        !names.isEmpty()
            && names.stream()
                .map(it -> it.getBytes(UTF_8))
                .allMatch(it -> FileNames.isName(it) && it.length <= 255),
        "'" + path + "' cannot be the name of a file");
    Refusal.require(
        command.redirectOutput().equals(ProcessBuilder.Redirect.PIPE),
        "the command's output is redirected");
    Refusal.require(
        !command.redirectErrorStream(), "the command's errors would be mixed into its output");
  }

  String logicalPath() {
    return "/" + String.join("/", names);
  }

  /** Runs the command, and throws unless it exits with 0. */
  void scan(SnapshotScanner scanner, Instant time) throws IOException {
    if (command.redirectError().equals(ProcessBuilder.Redirect.PIPE)) {
      // Nobody would read that pipe, and the command would stop once it is full.
      command.redirectError(ProcessBuilder.Redirect.INHERIT);
    }
    Process process = command.start();
    try (InputStream output = process.getInputStream()) {
      process.getOutputStream().close();
      scanner.enterSynthetic(ByteString.EMPTY);
      names
          .subList(0, names.size() - 1)
          .forEach(it -> scanner.enterSynthetic(ByteString.copyFromUtf8(it)));
      scanner.addStream(ByteString.copyFromUtf8(names.getLast()), output, time);
      int status = process.onExit().join().exitValue();
      if (status != 0) {
        throw new IOException(
            "%s exited with %d, so no snapshot was made"
                .formatted(command.command().getFirst(), status));
      }
      names.forEach(_ -> scanner.leave());
    } finally {
      process.destroy();
    }
  }
}
