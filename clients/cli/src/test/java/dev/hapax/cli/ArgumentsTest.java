package dev.hapax.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class ArgumentsTest {
  @ParameterizedTest
  @CsvSource({
    "here,b/p,here,true",
    "b/p,here,here,false",
    "b/p,new,new,false",
    "./new,b/p,./new,true",
    "hapax://b/p,here,here,false"
  })
  void tellsTheSidesOfASyncApart(String source, String target, String folder, boolean upload) {
    assertThat(SyncSides.of(source, target, "here"::equals))
        .isEqualTo(new SyncSides(Path.of(folder), new Location("b", "p/"), upload));
  }

  @ParameterizedTest
  @CsvSource({"a,b", "./a,/b", "hapax://a,hapax://b"})
  void refusesUnclearSides(String source, String target) {
    assertThatThrownBy(() -> SyncSides.of(source, target, _ -> true)).isInstanceOf(Failure.class);
  }

  @ParameterizedTest
  @CsvSource({"2-4,2,3", "7-,7,3", "-4,6,4", "-99,0,10"})
  void readsRanges(String text, long start, long length) {
    assertThat(ByteRange.parse(text).startIn(10)).isEqualTo(start);
    assertThat(ByteRange.parse(text).lengthIn(10)).isEqualTo(length);
  }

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
