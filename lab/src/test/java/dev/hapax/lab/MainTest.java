package dev.hapax.lab;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.w3c.dom.Document;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class MainTest {
  private static final String ZIPF =
      "--zipf 1 --chunks 10000 --sketch-width 65536 --table-entries 65536 ";
  private static final String TRACE =
      IntStream.of(1, 2, 3, 4, 4, 5, 5, 5, 5, 6, 6, 6, 6, 6, 6)
          .mapToObj(chunk -> "%012x 8192 10\n".formatted(chunk))
          .collect(joining());

  private record Run(int code, String out, String err) {
    JsonNode json() {
      return JsonMapper.shared().readTree(out);
    }
  }

  @TempDir Path folder;

  @Test
  void aTraceOnStdinGivesEveryRowAndSaysThatAttacksNeedTwo() {
    Run run = run("- --sketch-width 1000 --table-entries 1000".split(" "));
    assertThat(run.code).isZero();
    assertThat(run.out)
        .contains("a fingerprint trace", "The attacks need two inputs", "Linking across an epoch")
        .containsPattern("convergent \\* +1.000 +1.000 +0.379 +6 +- +-")
        .containsPattern("random keys \\* +2.500 +2.500 +0.000 +1 ")
        .containsPattern("exact, no top-k +1.000 +1.000 +0.000 +1 ")
        .contains("MinHash", "dummies 100%", "epoch n=4 ", "estimated t=5", "epoch-exact t=15")
        .endsWith("hapax admin zone create NAME --policy exact\n");
  }

  @Test
  void aSeedRepeatsARunAndAnotherDoesNot() {
    Run first = zipf("--top-k 100 --json -");
    assertThat(first.json().get("rows")).hasSize(18);
    assertThat(zipf("--top-k 100 --json -")).isEqualTo(first);
    assertThat(zipf("--top-k 100 --json - --seed 2").json().get("rows"))
        .isNotEqualTo(first.json().get("rows"));
  }

  @Test
  void theAttacksRecoverChunksUnlessKeysAreRandom() {
    JsonNode results = zipf("--only convergent,random --json -").json();
    assertThat(results.at("/target/shared").intValue()).isEqualTo(1000);
    assertThat(results.at("/rows/0/frequencyAttack").intValue()).isGreaterThan(7);
    assertThat(results.at("/rows/1/frequencyAttack").intValue()).isLessThan(5);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --top-k 0 --budget 1.12              | --policy tuned --blowup 1.1
          --top-k 0 --budget 100               | --policy estimated --threshold 2
          --only convergent,dummies            | --policy exact --dummy-percent 100
          --top-k 5000                         | only because the whole input fits in top-k
          --only random,estimated --budget 1.1 | No server policy
          """)
  void itRecommendsAServerPolicyWithinTheBudget(String options, String advice) {
    assertThat(zipf(options + " --json -").json().get("recommendation").toString())
        .containsPattern(advice + "[\" .]");
  }

  @Test
  void thePageStandsAloneAndEscapesNames() throws Exception {
    String name = "<script>\"a\" & \033 $1.trace";
    String input = Files.writeString(folder.resolve(name), TRACE).toString();
    Path page = folder.resolve("report.html");
    Run run = run(input, input, "--only", "convergent,tuned", "--html", page.toString());
    String shown = name.replace("\033", "\\u001b");
    assertThat(run.out).contains(shown).doesNotContain("\033");

    Document html = DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(page.toFile());
    assertThat(html.getDocumentElement().getTextContent()).contains(shown, "tuned b=1.15: 1.000");
    assertThat(html.getElementsByTagName("figure").getLength()).isEqualTo(4);
    assertThat(Files.readString(page))
        .doesNotContain("<script", "src=", "href=", "url(", "NaN", "Infinity");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --seed 2                      | 2 | name an input
          - -                           | 2 | only one input can be -
          - --zipf 1                    | 2 | --zipf takes no inputs
          - --chunks 5                  | 2 | need --zipf
          --zipf NaN                    | 2 | --zipf must be
          --zipf 1 --chunks 100000001   | 2 | --chunks must be from 1 to 100000000
          - --window 0                  | 2 | --window must be
          - --blowups 0.5               | 2 | the blowup must be
          - --only plain                | 2 | --only has no row 'plain'
          - --json - --html -           | 2 | must differ
          - --colour                    | 2 | see hapax lab --help
          missing.tar                   | 3 | missing.tar: no such file
          - --json missing/results.json | 3 | missing: no such file
          """)
  void aMistakeGetsOneLineAndItsCode(String arguments, int code, String reason) {
    Run run = run(arguments.split(" "));
    assertThat(run.code).isEqualTo(code);
    assertThat(run.err).startsWith("hapax: ").contains(reason).hasLineCount(1);
    assertThat(run.out).isEmpty();
  }

  @Test
  void aReportNeverReplacesAnInput() throws IOException {
    Path input = Files.writeString(folder.resolve("a.trace"), TRACE);
    assertThat(run(input.toString(), "--json", input.toString()).err).contains("is an input");
    assertThat(input).hasContent(TRACE);
  }

  private static Run zipf(String options) {
    return run((ZIPF + options).split(" "));
  }

  private static Run run(String... arguments) {
    var out = new ByteArrayOutputStream();
    var err = new ByteArrayOutputStream();
    int code =
        Main.run(
            new ByteArrayInputStream(TRACE.getBytes(UTF_8)),
            out,
            new PrintStream(err, true, UTF_8),
            arguments);
    return new Run(code, out.toString(UTF_8), err.toString(UTF_8));
  }
}
