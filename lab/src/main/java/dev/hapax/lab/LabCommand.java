package dev.hapax.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hapax.lab.report.HtmlReport;
import dev.hapax.lab.report.JsonReport;
import dev.hapax.lab.report.TextReport;
import dev.hapax.lab.study.Results;
import dev.hapax.lab.study.Settings;
import dev.hapax.lab.study.Study;
import dev.hapax.protocol.Refusal;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Loads a workload, studies it and writes the reports. */
@Command(
    name = "hapax lab",
    description = "Measure what each privacy policy shows a host, and the space that it takes.",
    abbreviateSynopsis = true,
    sortOptions = false,
    usageHelpWidth = 100,
    footer = {"", "Exit codes: 0 all done, 1 failed, 2 usage, 3 not found."})
final class LabCommand {
  private static final String STDOUT = "-";

  @Mixin WorkloadOptions workload = new WorkloadOptions();
  @Mixin StudyOptions study = new StudyOptions();

  @Option(
      names = "--json",
      paramLabel = "FILE|-",
      description = "Write the results as JSON too. With -, they replace the table.")
  Optional<String> json = Optional.empty();

  @Option(names = "--html", paramLabel = "FILE|-", description = "Likewise, a page with plots.")
  Optional<String> html = Optional.empty();

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  void run(InputStream stdin, OutputStream stdout, Consumer<String> progress) throws IOException {
    Settings settings = study.settings(workload.skew.isPresent());
    List<String> targets = Stream.concat(json.stream(), html.stream()).toList();
    Refusal.require(json.isEmpty() || !json.equals(html), "--json and --html must differ");
    for (String target : targets) {
      checkTarget(target);
    }
    progress.accept("reading");
    Results results = new Study(workload.load(stdin, settings.seed()), settings, progress).run();
    progress.accept("");
    if (json.isPresent()) {
      write(json.get(), JsonReport.of(results), stdout);
    }
    if (html.isPresent()) {
      write(html.get(), HtmlReport.of(results), stdout);
    }
    if (!targets.contains(STDOUT)) {
      write(STDOUT, TextReport.of(results), stdout);
    }
  }

  /** This runs before the study, which may take minutes. */
  private void checkTarget(String target) throws IOException {
    if (target.equals(STDOUT)) {
      return;
    }
    Path file = Path.of(target).toAbsolutePath();
    Refusal.require(!Files.isDirectory(file), target + " is a folder");
    if (Files.notExists(file.getParent())) {
      throw new NoSuchFileException(String.valueOf(file.getParent()));
    }
    for (String input : workload.inputs) {
      Refusal.require(
          !Files.exists(file)
              || !Files.exists(Path.of(input))
              || !Files.isSameFile(file, Path.of(input)),
          target + " is an input, and would be overwritten");
    }
  }

  private static void write(String target, String report, OutputStream stdout) throws IOException {
    if (target.equals(STDOUT)) {
      stdout.write(report.getBytes(UTF_8));
    } else {
      Files.writeString(Path.of(target), report);
    }
  }
}
