package dev.hapax.lab.workload;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hapax.enclave.rig.Samples;
import dev.hapax.lab.workload.Inputs.Form;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class InputsTest {
  private static final String HEADER =
      "Chunk Hash   \t\t\tChunk Size (bytes) \tCompression Ratio (tenth)\n";
  private static final String FIRST = "a1:b2:c3:d4:e5:f6\t\t8192 \t\t\t10 \n";
  private static final String SECOND = "00:0e:00:00:00:01\t\t77 \t\t\t25 \n";
  private static final String TRACE = HEADER + FIRST + SECOND + FIRST;
  private static final byte[] DATA = Samples.randomBytes(1, 1_200_000).toByteArray();

  @TempDir Path folder;

  static Stream<byte[]> savedTraces() throws IOException {
    String perFile =
        "File path: /home/a, b;c\nFile size: 8KB\nChunks: 1\nInode Num: 7\n\n" + HEADER;
    return Stream.concat(
        Stream.of(
                TRACE.replace("\n", "\r\n"),
                TRACE.replace("\n", "\n \n"),
                TRACE.strip(),
                "\ufeff" + TRACE,
                TRACE.replace(HEADER, ""),
                TRACE.toUpperCase(Locale.ROOT),
                TRACE.replace(":", ""),
                TRACE.replaceAll("(\\d) ", "$1.0 "),
                TRACE.replaceAll(" *\t+", " "),
                TRACE.replaceAll(" *\t+", ","),
                TRACE.replace('\t', ';'),
                TRACE.replaceAll(" *\t+", "\", \"").replaceAll("(?m)^(.+)$", "\"$1\""),
                TRACE.replaceAll("\t\t\t\\d+ ", ""),
                perFile + FIRST + "\nWhole File Hash: a1b2c3d4e5f6\n" + perFile + SECOND + FIRST)
            .map(text -> text.getBytes(UTF_8)),
        Stream.of(("\ufeff" + TRACE).getBytes(UTF_16LE), gzip(TRACE.getBytes(UTF_8))));
  }

  @ParameterizedTest
  @MethodSource("savedTraces")
  void aTraceReadsTheSameHoweverItWasSaved(byte[] saved) throws IOException {
    Workload workload = read(Form.AUTO, write("a.trace", TRACE), write("b.txt", saved));
    assertThat(workload.last().chunks()).containsExactly(0, 1, 0);
    assertThat(workload.chunks().bytes()).isEqualTo(8192 + 77);
    assertThat(workload.last().readAs()).startsWith("a fingerprint trace");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a1:b2:c3:d4:e5:fg 8192 10   | starts with no chunk hash
          1.23457E+11 8192 10         | starts with no chunk hash
          Chunk Size, Chunk Hash      | is not the header
          a1:b2:c3:d4:e5 8192 10      | the hash has 5 bytes, but those before have 6
          a1:b2:c3:d4:e5:f6           | found 1 field
          a1:b2:c3:d4:e5:f6,,10       | the size is missing
          a1:b2:c3:d4:e5:f6 10        | found 2 fields, but the lines before have 3
          a1:b2:c3:d4:e5:f6 8,192 10  | the size '8,192'
          a1:b2:c3:d4:e5:f6 0 10      | the size '0'
          a1:b2:c3:d4:e5:f6 8192 high | the compression ratio 'high'
          """)
  void aBadLineIsNamedWithItsCause(String line, String cause) throws IOException {
    String name = write("a.trace", HEADER + FIRST + "\n" + line);
    assertThatThrownBy(() -> read(Form.AUTO, name))
        .hasMessageStartingWith(name + ": line 4: ")
        .hasMessageContaining(cause);
  }

  @ParameterizedTest
  @ValueSource(strings = {",,10", "; ;10", ",\"\",\"10\"", "\t\"\"\t10", ";;;;;10"})
  void aRatioIsNotTakenForAMissingSize(String rest) throws IOException {
    String name = write("a.csv", "a1b2c3d4e5f6" + rest + "\n");
    assertThatThrownBy(() -> read(Form.AUTO, name))
        .hasMessageContaining("line 1: the size is missing");
  }

  @Test
  void aNameAndAContentThatDisagreeNeedAnOption() throws IOException {
    String trace = write("snapshot", TRACE);
    String data = write("data.txt", DATA);
    assertThatThrownBy(() -> read(Form.AUTO, trace)).hasMessageContaining("looks like a finger");
    assertThatThrownBy(() -> read(Form.AUTO, data)).hasMessageContaining("say --as data");
    assertThatThrownBy(() -> read(Form.AUTO, trace, data)).hasMessageContaining("only one of");
    assertThat(read(Form.TRACE, trace).last().chunks()).hasSize(3);
    assertThat(read(Form.DATA, trace, data).chunks().bytes())
        .isEqualTo(TRACE.length() + DATA.length);
  }

  @Test
  void anInsertionChangesFewChunksAndGzipNone() throws IOException {
    byte[] longer = new byte[DATA.length + 5];
    System.arraycopy(DATA, 0, longer, 5, DATA.length);
    Workload workload =
        read(Form.AUTO, write("a", DATA), write("a.gz", gzip(DATA)), write("b", longer));
    int[] first = workload.versions().getFirst().chunks();
    assertThat(first).hasSizeBetween(35, 65);
    assertThat(workload.known().orElseThrow().chunks()).isEqualTo(first);
    assertThat(workload.known().orElseThrow().readAs()).endsWith("after gunzip");
    assertThat(workload.chunks().count() - first.length).isBetween(1, 5);
  }

  @Test
  void aFoldersFilesAreCutOneByOneInSortedOrder() throws IOException {
    Files.createDirectory(folder.resolve("b"));
    write("c.trace", TRACE);
    write("b/inner", "22");
    write("empty", "");
    Files.createSymbolicLink(folder.resolve("link"), Path.of(write("a", "1")));
    Workload workload = read(Form.AUTO, folder.toString());
    assertThat(IntStream.of(workload.last().chunks()).map(workload.chunks()::size))
        .containsExactly(1, 2, TRACE.length());
    assertThat(workload.last().readAs()).contains("files: 4", "skipped: 1", "as plain data: 1");
  }

  @Test
  void emptyTruncatedAndOversizedInputsAreRefused() throws IOException {
    assertThatThrownBy(() -> read(Form.AUTO, write("a.trace", HEADER)))
        .hasMessageContaining("a.trace has no chunks");
    assertThatThrownBy(() -> read(Form.AUTO, write("a.gz", Arrays.copyOf(gzip(DATA), 100_000))))
        .hasMessageContaining("a.gz: the gzip stream is cut short");
    List<String> twice = List.of(write("b.trace", TRACE), write("c.trace", TRACE));
    assertThat(new Inputs(Form.AUTO, InputStream.nullInputStream(), 1, 6).read(twice).length())
        .isEqualTo(6);
    assertThatThrownBy(() -> new Inputs(Form.AUTO, InputStream.nullInputStream(), 1, 5).read(twice))
        .hasMessageContaining("more than 5 chunks");
  }

  private static Workload read(Form form, String... names) throws IOException {
    return new Inputs(form, InputStream.nullInputStream(), 1, 1000).read(List.of(names));
  }

  private String write(String name, String text) throws IOException {
    return write(name, text.getBytes(UTF_8));
  }

  private String write(String name, byte[] bytes) throws IOException {
    return Files.write(folder.resolve(name), bytes).toString();
  }

  private static byte[] gzip(byte[] bytes) throws IOException {
    var packed = new ByteArrayOutputStream();
    try (var packing = new GZIPOutputStream(packed)) {
      packing.write(bytes);
    }
    return packed.toByteArray();
  }
}
