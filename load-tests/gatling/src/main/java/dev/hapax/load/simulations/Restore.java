package dev.hapax.load.simulations;

import dev.hapax.load.run.Run;
import io.gatling.javaapi.core.PopulationBuilder;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "restore",
    description = "Backups are stored, then many clients read them all at once.")
public final class Restore extends ClosedLoad {
  @Option(
      names = "--nights",
      paramLabel = "N",
      converter = Values.Count.class,
      description = "backups that each tenant stores first (4)")
  int nights = 4;

  public Restore(Map<String, String> environment) {
    super(environment, 32, 8 << 20, Duration.ZERO);
  }

  @Override
  public List<PopulationBuilder> users(Run run) {
    var backups = new BackupTraffic(run, createTenants(run), seed, size, duplicates);
    var restores = new RestoreTraffic(run, backups.backups());
    return List.of(backups.seeding(nights).andThen(clients(run, "restore", restores.round())));
  }
}
