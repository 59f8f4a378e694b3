package dev.hapax.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.cli.invocation.Invocation;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class ArgumentsTest {
  @Test
  void anAtSignNamesNoFileOfArguments(@TempDir Path folder) throws IOException {
    String argument = "@" + Files.writeString(folder.resolve("file"), "other");
    OutputStream none = OutputStream.nullOutputStream();
    var parsed = Main.commandLine(new Invocation(Map.of(), none, none)).parseArgs("ls", argument);
    assertThat(parsed.subcommand().matchedPositionalValue(0, "")).isEqualTo(argument);
  }

  @Test
  void aFailedWriteToStdoutFailsTheCommand() throws IOException {
    OutputStream closed = OutputStream.nullOutputStream();
    closed.close();
    assertThat(Main.run(Map.of(), closed, OutputStream.nullOutputStream(), "--help")).isEqualTo(1);
  }
}
