package dev.hapax.cli.versions;

import dev.hapax.cli.invocation.Action;
import dev.hapax.cli.invocation.Invocation;
import dev.hapax.cli.objects.Location;
import dev.hapax.cli.output.Failure;
import dev.hapax.cli.output.Output;
import dev.hapax.sdk.BucketProtection;
import dev.hapax.sdk.DefaultRetention;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.RetentionMode;
import dev.hapax.sdk.Versioning;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "bucket",
    description =
        "Show and set a bucket's versioning, object lock and lifecycle rules; share and rotate its key.",
    subcommands = {
      BucketCommands.VersioningCommand.class,
      BucketCommands.LockCommand.class,
      LifecycleCommands.class,
      BucketKeyCommands.Share.class,
      BucketKeyCommands.Rotate.class,
      BucketKeyCommands.Reseal.class,
      BucketKeyCommands.Accept.class
    })
public final class BucketCommands {
  @Command(name = "versioning", description = "Show, enable or suspend versioning.")
  static final class VersioningCommand implements Action {
    @Parameters(index = "0", paramLabel = "BUCKET")
    String name = "";

    @Parameters(index = "1", arity = "0..1", paramLabel = "enabled|suspended")
    Optional<String> state = Optional.empty();

    @Override
    public void runIn(Invocation invocation) {
      String bucket = Location.parseBucket(name);
      Optional<Versioning> wanted = state.map(VersioningCommand::parse);
      try (HapaxClient client = invocation.client()) {
        wanted.ifPresent(it -> client.bucketSettings().setVersioning(bucket, it));
        BucketProtection now = client.bucketSettings().protection(bucket);
        print(
            invocation.output(),
            wanted.isPresent(),
            bucket,
            now,
            "versioning is " + now.versioning());
      }
    }

    private static Versioning parse(String state) {
      return switch (state.toLowerCase(Locale.ROOT)) {
        case "enabled" -> Versioning.ENABLED;
        case "suspended" -> Versioning.SUSPENDED;
        default -> throw Failure.usage("versioning can be enabled or suspended, not " + state);
      };
    }
  }

  @Command(
      name = "lock",
      description = "Show object lock, or turn it on and set the retention of new versions.",
      footer = "%nObject lock needs versioning to be enabled, and neither can be turned off again.")
  static final class LockCommand implements Action {
    @Parameters(paramLabel = "BUCKET")
    String name = "";

    @Option(
        names = "--mode",
        paramLabel = "MODE",
        converter = Converters.Mode.class,
        description = "governance; or compliance, which nobody can shorten.")
    Optional<RetentionMode> mode = Optional.empty();

    @Option(
        names = "--days",
        paramLabel = "N",
        converter = Converters.Count.class,
        description = "Retain each new version for so many days.")
    Optional<Integer> days = Optional.empty();

    @Option(
        names = "--years",
        paramLabel = "N",
        converter = Converters.Count.class,
        description = "Retain each new version for so many years.")
    Optional<Integer> years = Optional.empty();

    @Option(
        names = "--no-default-retention",
        description = "Retain only the versions that are given a retention of their own.")
    boolean noDefault;

    @Override
    public void runIn(Invocation invocation) {
      String bucket = Location.parseBucket(name);
      long periods = days.stream().count() + years.stream().count();
      if (periods != mode.stream().count() || (noDefault && mode.isPresent())) {
        throw Failure.usage(
            "give --mode with either --days or --years, or --no-default-retention alone");
      }
      boolean changes = noDefault || mode.isPresent();
      try (HapaxClient client = invocation.client()) {
        if (changes) {
          client
              .bucketSettings()
              .setObjectLock(
                  bucket,
                  mode.map(it -> new DefaultRetention(it, days.orElse(0), years.orElse(0))));
        }
        BucketProtection now = client.bucketSettings().protection(bucket);
        String retention =
            now.defaultRetention().map(LockCommand::describe).orElse("with no default retention");
        print(
            invocation.output(),
            changes,
            bucket,
            now,
            now.objectLock() ? "object lock is on, " + retention : "object lock is off");
      }
    }

    private static String describe(DefaultRetention retention) {
      int count = retention.days() + retention.years();
      return "and new versions are retained in %s mode for %s %s%s"
          .formatted(
              retention.mode(),
              count,
              retention.days() > 0 ? "day" : "year",
              count == 1 ? "" : "s");
    }
  }

  private static void print(
      Output output, boolean changed, String bucket, BucketProtection now, String text) {
    Optional<DefaultRetention> retention = now.defaultRetention();
    Map<String, Object> fields =
        Output.fields(
            "bucket", bucket,
            "versioning", now.versioning(),
            "objectLock", now.objectLock(),
            "mode", retention.map(DefaultRetention::mode),
            "days", retention.map(DefaultRetention::days).filter(it -> it > 0),
            "years", retention.map(DefaultRetention::years).filter(it -> it > 0));
    if (changed) {
      output.confirm(fields, text);
    } else {
      output.result(fields, text);
    }
  }
}
