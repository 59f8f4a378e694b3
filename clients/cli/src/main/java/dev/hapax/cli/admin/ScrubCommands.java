package dev.hapax.cli.admin;

import dev.hapax.cli.invocation.Quantities;
import dev.hapax.cli.objects.Location;
import dev.hapax.cli.output.Failure;
import dev.hapax.cli.output.Output;
import dev.hapax.sdk.AdminClient;
import dev.hapax.sdk.DamagedObject;
import java.util.Iterator;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The admin commands about damage. Both fail if an object is damaged. */
final class ScrubCommands {
  private ScrubCommands() {}

  /** The scrub's own count stands even if a later scrub has already replaced the list. */
  private static void reportDamage(AdminClient admin, Output output, long counted) {
    long listed = 0;
    for (Iterator<DamagedObject> all = admin.damaged().iterator(); all.hasNext(); listed++) {
      DamagedObject object = all.next();
      output.result(
          Output.fields("tenant", object.tenant(), "bucket", object.bucket(), "key", object.key()),
          "damaged  %s  %s"
              .formatted(
                  object.tenant(),
                  object.key().isEmpty()
                      ? (object.bucket() + " (an unfinished upload)").strip()
                      : new Location(object.bucket(), object.key())));
    }
    if (listed > 0 || counted > 0) {
      throw Failure.failed("damaged objects: " + Math.max(listed, counted));
    }
  }

  @Command(name = "scrub", description = "Check all stored data, mend it, and name what is lost.")
  static final class Scrub implements AdminAction {
    @Option(
        names = "--rate",
        paramLabel = "SIZE",
        converter = Quantities.Bytes.class,
        description = CycleOptions.RATE)
    Optional<Long> rate = Optional.empty();

    @Mixin JobWatch watch = new JobWatch();

    @Override
    public void runWith(AdminClient admin, Output output) {
      Map<String, Long> fields = rate.map(it -> Map.of("bytesPerSecond", it)).orElse(Map.of());
      watch
          .run(admin, output, () -> admin.startScrub(fields))
          .ifPresent(job -> {
            JobWatch.print(output, job);
            reportDamage(admin, output, job.count("damagedObjects"));
          });
    }
  }

  @Command(name = "damaged", description = "List the damaged objects that the latest scrub found.")
  static final class Damaged implements AdminAction {
    @Override
    public void runWith(AdminClient admin, Output output) {
      reportDamage(admin, output, 0);
    }
  }
}
