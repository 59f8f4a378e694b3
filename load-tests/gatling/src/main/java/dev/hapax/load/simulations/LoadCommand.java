package dev.hapax.load.simulations;

import dev.hapax.load.client.Target;
import dev.hapax.load.client.Trust;
import dev.hapax.load.run.Run;
import dev.hapax.load.run.Summary;
import dev.hapax.load.run.Workload;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The flags that all simulations have, and the way from them to an exit status. */
@Command(sortOptions = false, abbreviateSynopsis = true, usageHelpWidth = 100)
abstract class LoadCommand implements Workload, Callable<Integer> {
  @Option(
      names = "--url",
      paramLabel = "URL",
      split = ",",
      converter = Values.Url.class,
      description = "the ingest nodes (HAPAX_URL)")
  @Nullable List<URI> urls;

  @Option(
      names = "--ca",
      paramLabel = "FILE",
      description = "the only certificates to trust, in PEM (HAPAX_CA_FILE)")
  @Nullable Path ca;

  @Option(
      names = "--duplicates",
      paramLabel = "SHARE",
      converter = Values.Share.class,
      description = "the share of data that was stored before (0.8)")
  double duplicates = 0.8;

  @Option(names = "--seed", paramLabel = "N", description = "what all content is computed from (1)")
  long seed = 1;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      converter = Values.PositiveTime.class,
      description = "how long an attempt may make no progress (20s)")
  Duration timeout = Duration.ofSeconds(20);

  @Option(
      names = "--patience",
      paramLabel = "TIME",
      converter = Values.Time.class,
      description = "how long an operation is tried again (120s)")
  Duration patience = Duration.ofMinutes(2);

  @Option(names = "--summary", paramLabel = "FILE", description = "write the figures here, as JSON")
  @Nullable Path summaryFile;

  @Option(
      names = "--results",
      paramLabel = "DIR",
      description = "where Gatling's log and report go (.cache/load)")
  Path results = Path.of(".cache", "load");

  @Option(names = "--no-report", description = "skip Gatling's HTML report")
  boolean noReport;

  @Option(names = "--keep", description = "leave the tenants and their objects")
  boolean keep;

  private final Map<String, String> environment;

  LoadCommand(Map<String, String> environment) {
    this.environment = environment;
  }

  /** Throws {@link IllegalArgumentException} if flags do not fit together. */
  void checkFlags() {}

  @Override
  public final Integer call() throws IOException {
    checkFlags();
    Summary summary;
    try (Run run = new Run(target(), variable("HAPAX_ADMIN_TOKEN", ""))) {
      String name = getClass().getAnnotation(Command.class).name();
      summary = run.perform(name, this, results, !noReport, keep);
    }
    System.out.print(summary.toJson());
    summary.faults().forEach(fault -> System.err.println("FAILED: " + fault));
    if (summaryFile != null) {
      Files.writeString(summaryFile, summary.toJson());
    }
    return summary.faults().isEmpty() ? 0 : 1;
  }

  private Target target() {
    List<URI> nodes = urls != null ? urls : urlsOfEnvironment();
    String roots = ca != null ? ca.toString() : environment.getOrDefault("HAPAX_CA_FILE", "");
    return new Target(
        nodes, roots.isEmpty() ? null : Trust.only(Path.of(roots)), timeout, patience);
  }

  private List<URI> urlsOfEnvironment() {
    String list = variable("HAPAX_URL", " or give --url");
    try {
      return Stream.of(list.split(",", -1)).map(new Values.Url()::convert).toList();
    } catch (TypeConversionException e) {
      throw new IllegalArgumentException("HAPAX_URL: " + e.getMessage(), e);
    }
  }

  private String variable(String name, String otherwise) {
    String value = environment.getOrDefault(name, "");
    if (value.isEmpty()) {
      throw new IllegalArgumentException("set " + name + otherwise);
    }
    return value;
  }
}
