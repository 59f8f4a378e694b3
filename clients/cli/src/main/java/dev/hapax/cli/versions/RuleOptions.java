package dev.hapax.cli.versions;

import dev.hapax.cli.invocation.Quantities;
import dev.hapax.cli.output.Failure;
import dev.hapax.sdk.LifecycleRule;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Option;

/** A lifecycle rule as command-line options, for parsing and for printing. */
final class RuleOptions {
  @Option(
      names = "--prefix",
      paramLabel = "PREFIX",
      description = "Only keys that start with this.")
  Optional<String> prefix = Optional.empty();

  @Option(
      names = "--tag",
      paramLabel = "KEY=VALUE",
      description = "Only objects with this S3 tag; may be repeated.")
  List<String> tags = new ArrayList<>();

  @Option(
      names = "--larger-than",
      paramLabel = "SIZE",
      converter = Quantities.Bytes.class,
      description = "Only objects above this size, such as 50M.")
  Optional<Long> largerThan = Optional.empty();

  @Option(
      names = "--smaller-than",
      paramLabel = "SIZE",
      converter = Quantities.Bytes.class,
      description = "Only objects below this size.")
  Optional<Long> smallerThan = Optional.empty();

  @Option(
      names = "--expire-days",
      paramLabel = "N",
      converter = Converters.Count.class,
      description = "Delete the current version N days after it was written.")
  Optional<Integer> expireDays = Optional.empty();

  @Option(
      names = "--expire-on",
      paramLabel = "DATE",
      converter = Converters.Day.class,
      description = "Delete the current version from this day on.")
  Optional<LocalDate> expireOn = Optional.empty();

  @Option(
      names = "--expire-markers",
      description = "Remove delete markers that have no version left behind them.")
  boolean expireMarkers;

  @Option(
      names = "--noncurrent-days",
      paramLabel = "N",
      converter = Converters.Count.class,
      description = "Destroy an old version N days after its successor was written.")
  Optional<Integer> noncurrentDays = Optional.empty();

  @Option(
      names = "--keep-noncurrent",
      paramLabel = "N",
      converter = Converters.Count.class,
      description = "Spare the newest N old versions of each key from that.")
  Optional<Integer> keepNoncurrent = Optional.empty();

  @Option(
      names = "--abort-upload-days",
      paramLabel = "N",
      converter = Converters.Count.class,
      description = "Abort a multipart upload N days after its start.")
  Optional<Integer> abortUploadDays = Optional.empty();

  @Option(names = "--disabled", description = "Store the rule, but do not apply it.")
  boolean disabled;

  LifecycleRule toRule(String id) {
    return new LifecycleRule(
        id,
        !disabled,
        new LifecycleRule.Filter(
            prefix, tagsByKey(), largerThan, smallerThan, LifecycleRule.S3Form.FILTER),
        new LifecycleRule.Actions(
            expireDays,
            expireOn,
            expireMarkers ? Optional.of(true) : Optional.empty(),
            noncurrentDays,
            keepNoncurrent,
            abortUploadDays));
  }

  /** Returns the rule's id, and the options that would make the rule. */
  static String describe(LifecycleRule rule) {
    LifecycleRule.Filter filter = rule.filter();
    LifecycleRule.Actions actions = rule.actions();
    List<String> words = new ArrayList<>(List.of(rule.id()));
    filter.prefix().filter(it -> !it.isEmpty()).ifPresent(it -> words.add("--prefix " + it));
    filter.tags().forEach((key, value) -> words.add("--tag " + key + "=" + value));
    filter.largerThan().ifPresent(it -> words.add("--larger-than " + it));
    filter.smallerThan().ifPresent(it -> words.add("--smaller-than " + it));
    actions.expireDays().ifPresent(it -> words.add("--expire-days " + it));
    actions.expireOn().ifPresent(it -> words.add("--expire-on " + it));
    actions.expireMarkers().filter(it -> it).ifPresent(_ -> words.add("--expire-markers"));
    actions.noncurrentDays().ifPresent(it -> words.add("--noncurrent-days " + it));
    actions.keepNoncurrent().ifPresent(it -> words.add("--keep-noncurrent " + it));
    actions.abortUploadDays().ifPresent(it -> words.add("--abort-upload-days " + it));
    if (!rule.enabled()) {
      words.add("--disabled");
    }
    return String.join(" ", words);
  }

  /** Dropping a repeated key would make the rule delete more than was asked. */
  private Map<String, String> tagsByKey() {
    Map<String, String> byKey = new LinkedHashMap<>();
    for (String tag : tags) {
      String[] parts = tag.split("=", 2);
      if (parts.length < 2 || byKey.put(parts[0], parts[1]) != null) {
        throw Failure.usage("each --tag is KEY=VALUE, with a key of its own");
      }
    }
    return byKey;
  }
}
