package dev.hapax.load.simulations;

import dev.hapax.load.content.SmallContents;
import dev.hapax.load.run.Run;
import io.gatling.javaapi.core.PopulationBuilder;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;

@Command(name = "small", description = "Many clients write and read small objects.")
public final class Small extends ClosedLoad {
  static final long SIZE = 16 << 10;

  public Small(Map<String, String> environment) {
    super(environment, 32, SIZE, Duration.ZERO);
  }

  @Override
  public List<PopulationBuilder> users(Run run) {
    var contents = new SmallContents(seed, size, duplicates);
    var small = new SmallTraffic(run, run.store(), createTenants(run), contents);
    return List.of(clients(run, "small", small.round("small")));
  }
}
