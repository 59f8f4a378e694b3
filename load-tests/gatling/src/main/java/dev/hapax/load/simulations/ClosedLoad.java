package dev.hapax.load.simulations;

import static io.gatling.javaapi.core.CoreDsl.atOnceUsers;
import static io.gatling.javaapi.core.CoreDsl.doWhile;
import static io.gatling.javaapi.core.CoreDsl.scenario;

import dev.hapax.load.client.Tenant;
import dev.hapax.load.run.Run;
import io.gatling.javaapi.core.ChainBuilder;
import io.gatling.javaapi.core.PopulationBuilder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A simulation with a fixed number of clients, each of which waits for its answers. */
abstract class ClosedLoad extends LoadCommand {
  private static final Duration DEFAULT_DURATION = Duration.ofSeconds(60);

  @Option(
      names = "--users",
      paramLabel = "N",
      converter = Values.Count.class,
      description = "clients of each kind (${DEFAULT-VALUE})")
  int users;

  @Option(
      names = "--tenants",
      paramLabel = "N",
      converter = Values.Count.class,
      description = "tenants that they belong to (3)")
  int tenants = 3;

  @Option(
      names = "--size",
      paramLabel = "SIZE",
      converter = Values.Size.class,
      description = "of an object (${DEFAULT-VALUE} bytes)")
  long size;

  @Option(
      names = "--pause",
      paramLabel = "TIME",
      converter = Values.Time.class,
      description = "a client's rest between rounds (none; 200ms in mixed)")
  Duration pause;

  @Option(
      names = "--duration",
      paramLabel = "TIME",
      converter = Values.PositiveTime.class,
      description = "of the traffic (60s; no limit with --until)")
  @Nullable Duration duration;

  @Option(
      names = "--until",
      paramLabel = "FILE",
      description = "end the traffic once this file exists")
  @Nullable Path until;

  ClosedLoad(Map<String, String> environment, int users, long size, Duration pause) {
    super(environment);
    this.users = users;
    this.size = size;
    this.pause = pause;
  }

  final List<Tenant> createTenants(Run run) {
    return Stream.generate(() -> run.createTenant(Map.of())).limit(tenants).toList();
  }

  /**
   * Clients that start together and repeat a round to the end. Seeding does not use up their time.
   */
  final PopulationBuilder clients(Run run, String name, ChainBuilder round) {
    ChainBuilder rounds = doWhile(_ -> goesOn(run)).on(round.pause(pause));
    return scenario(name).exec(run.announcement(), rounds).injectOpen(atOnceUsers(users));
  }

  private boolean goesOn(Run run) {
    if (until != null && Files.exists(until)) {
      return false;
    }
    Duration limit = duration == null && until == null ? DEFAULT_DURATION : duration;
    return limit == null || run.elapsed().compareTo(limit) < 0;
  }
}
