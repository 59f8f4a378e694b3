package dev.hapax.cli.admin;

import dev.hapax.cli.invocation.Quantities;
import dev.hapax.cli.objects.Location;
import dev.hapax.cli.output.Failure;
import dev.hapax.cli.output.Output;
import dev.hapax.sdk.AdminClient;
import dev.hapax.sdk.DamagedObject;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The admin commands about damage. Both fail if an object or a blob is damaged. */
final class ScrubCommands {
  private ScrubCommands() {}

  /** The scrub's own count stands even if a later scrub has already replaced the list. */
  private static void reportDamage(AdminClient admin, Output output, long counted) {
    long listed = 0;
    for (Iterator<DamagedObject> all = admin.damaged().iterator(); all.hasNext(); listed++) {
      print(output, all.next());
    }
    List<String> blobs = admin.damagedBlobs();
    long objects = Math.max(listed, counted);
    if (objects > 0 || !blobs.isEmpty()) {
      throw Failure.failed(
          (objects > 0
                  ? "damaged objects: " + objects
                  : "no object is known to be damaged; hapax admin scrub finds those that are")
              + (blobs.isEmpty() ? "" : "; damaged blobs: " + String.join(" ", blobs)));
    }
  }

  private static void print(Output output, DamagedObject object) {
    Map<String, Object> fields =
        new LinkedHashMap<>(
            Output.fields(
                "tenant", object.tenant(), "bucket", object.bucket(), "key", object.key()));
    object.versionId().ifPresent(it -> fields.put("versionId", it));
    fields.put("blobs", object.blobs());
    fields.put("remedy", object.remedy());
    output.result(
        fields,
        "damaged  %s  %s"
            .formatted(
                object.tenant(),
                object.key().isEmpty()
                    ? (object.bucket() + " (an unfinished upload)").strip()
                    : new Location(object.bucket(), object.key())),
        "  " + object.versionId().map(it -> "Version " + it + ". ").orElse("") + object.remedy());
  }

  @Command(name = "scrub", description = "Check all stored data, repair it, and name what is lost.")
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

  @Command(
      name = "damaged",
      description = "List the objects that are known to be damaged, and what to do.")
  static final class Damaged implements AdminAction {
    @Override
    public void runWith(AdminClient admin, Output output) {
      reportDamage(admin, output, 0);
    }
  }
}
