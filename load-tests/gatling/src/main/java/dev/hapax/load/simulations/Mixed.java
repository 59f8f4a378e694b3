package dev.hapax.load.simulations;

import dev.hapax.load.client.Tenant;
import dev.hapax.load.content.SmallContents;
import dev.hapax.load.run.Run;
import io.gatling.javaapi.core.PopulationBuilder;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;

@Command(
    name = "mixed",
    description = "Nightly, small and restore traffic together, at a light pace.")
public final class Mixed extends ClosedLoad {
  public Mixed(Map<String, String> environment) {
    super(environment, 2, 2 << 20, Duration.ofMillis(200));
  }

  @Override
  public List<PopulationBuilder> users(Run run) {
    List<Tenant> all = createTenants(run);
    var backups = new BackupTraffic(run, all, seed, size, duplicates);
    // Another seed, or a small object would be the start of a backup.
    var contents = new SmallContents(~seed, Small.SIZE, duplicates);
    var small = new SmallTraffic(run, run.store(), all, contents);
    var restores = new RestoreTraffic(run, backups.backups());
    return List.of(
        backups
            .seeding(1)
            .andThen(
                clients(run, "nightly", backups.round()),
                clients(run, "small", small.round("small")),
                clients(run, "restore", restores.round())));
  }
}
