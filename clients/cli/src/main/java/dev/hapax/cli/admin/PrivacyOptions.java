package dev.hapax.cli.admin;

import dev.hapax.cli.output.Failure;
import dev.hapax.cli.output.Output;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Option;

/** The options that choose a zone's privacy. The server has their defaults and limits. */
final class PrivacyOptions {
  @Option(
      names = "--policy",
      paramLabel = "POLICY",
      description = "exact (default), epoch, estimated, epoch-exact or tuned.")
  String policy = "exact";

  @Option(
      names = "--rotate-lookups",
      paramLabel = "N",
      description = "exact: an epoch ends after so many look-ups; 0 for never.")
  Optional<Long> rotateLookups = Optional.empty();

  @Option(
      names = "--rotate-factor",
      paramLabel = "N",
      description = "exact: but not before they pass so many times the index's entries.")
  Optional<Long> rotateFactor = Optional.empty();

  @Option(
      names = "--epoch-chunks",
      paramLabel = "N",
      description = "epoch: it ends after so many chunks.")
  Optional<Long> epochChunks = Optional.empty();

  @Option(
      names = "--epoch-seconds",
      paramLabel = "N",
      description = "epoch: it ends after so long.")
  Optional<Long> epochSeconds = Optional.empty();

  @Option(
      names = "--threshold",
      paramLabel = "T",
      description = "estimated, epoch-exact: the most writes that one copy serves.")
  Optional<Long> threshold = Optional.empty();

  @Option(
      names = "--blowup",
      paramLabel = "B",
      description = "tuned: stored chunks for each distinct one, such as 1.05.")
  Optional<Double> blowup = Optional.empty();

  @Option(
      names = "--sketch-width",
      paramLabel = "N",
      description = "estimated, tuned: counters in each row of the sketch.")
  Optional<Long> sketchWidth = Optional.empty();

  @Option(
      names = "--table-entries",
      paramLabel = "N",
      description = "epoch-exact: chunks that an epoch counts.")
  Optional<Long> tableEntries = Optional.empty();

  @Option(
      names = "--dummy-percent",
      paramLabel = "N",
      description = "Dummy look-ups for each hundred chunks.")
  Optional<Long> dummyPercent = Optional.empty();

  @Option(
      names = "--always-write",
      description = "Write every chunk, even one that its sender has sent before.")
  boolean alwaysWrite;

  @Option(
      names = "--trusted-tenants",
      description = "Skip what any tenant has stored. Upload time then shows what the others have.")
  boolean trustedTenants;

  Map<String, Object> fields() {
    if (blowup.filter(it -> !Double.isFinite(it)).isPresent()) {
      throw Failure.usage("--blowup takes a number, such as 1.05");
    }
    Map<String, Object> fields =
        Output.fields(
            "policy", policy, "alwaysWrite", alwaysWrite, "trustedTenants", trustedTenants);
    dummyPercent.ifPresent(value -> fields.put("dummyPercent", value));
    add(fields, "rotateLookups", rotateLookups, "exact");
    add(fields, "rotateFactor", rotateFactor, "exact");
    add(fields, "epochChunks", epochChunks, "epoch");
    add(fields, "epochSeconds", epochSeconds, "epoch");
    add(fields, "threshold", threshold, "estimated", "epoch-exact");
    add(fields, "blowup", blowup, "tuned");
    add(fields, "sketchWidth", sketchWidth, "estimated", "tuned");
    add(fields, "tableEntries", tableEntries, "epoch-exact");
    return fields;
  }

  private void add(
      Map<String, Object> fields, String field, Optional<?> value, String... policies) {
    if (value.isPresent() && !List.of(policies).contains(policy)) {
      String option = field.replaceAll("[A-Z]", "-$0").toLowerCase(Locale.ROOT);
      throw Failure.usage("--" + option + " needs --policy " + String.join(" or ", policies));
    }
    value.ifPresent(it -> fields.put(field, it));
  }
}
