package dev.hapax.load.simulations;

import dev.hapax.load.run.Run;
import io.gatling.javaapi.core.PopulationBuilder;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;

@Command(name = "nightly", description = "Machines back up a large object night after night.")
public final class Nightly extends ClosedLoad {
  public Nightly(Map<String, String> environment) {
    super(environment, 6, 8 << 20, Duration.ZERO);
  }

  @Override
  public List<PopulationBuilder> users(Run run) {
    var backups = new BackupTraffic(run, createTenants(run), seed, size, duplicates);
    return List.of(clients(run, "nightly", backups.round()));
  }
}
