package dev.hapax.load.simulations;

import static io.gatling.javaapi.core.CoreDsl.constantUsersPerSec;
import static io.gatling.javaapi.core.CoreDsl.nothingFor;
import static io.gatling.javaapi.core.CoreDsl.scenario;

import dev.hapax.load.client.Tenant;
import dev.hapax.load.content.SmallContents;
import dev.hapax.load.run.Run;
import dev.hapax.load.run.Summary;
import dev.hapax.load.run.Tally;
import io.gatling.javaapi.core.OpenInjectionStep;
import io.gatling.javaapi.core.PopulationBuilder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Both tenants are open models: their requests arrive on time, however slow the answers are. */
@Command(
    name = "noisy",
    description = "A quiet tenant is measured alone, and beside one that floods.")
public final class Noisy extends LoadCommand {
  private static final String WARM_UP = "warm-up";
  private static final String ALONE = "alone";
  private static final String FLOODED = "flooded";
  private static final String FLOOD = "flood";
  private static final int REQUESTS_PER_USER = 2;
  // Lets the last requests of a flood end before the quiet tenant counts as alone.
  private static final Duration GAP = Duration.ofSeconds(1);

  @Option(
      names = "--size",
      paramLabel = "SIZE",
      converter = Values.Size.class,
      description = "of an object (16K)")
  long size = Small.SIZE;

  @Option(
      names = "--duration",
      paramLabel = "TIME",
      converter = Values.PositiveTime.class,
      description = "of all measured phases together (60s)")
  Duration duration = Duration.ofSeconds(60);

  @Option(
      names = "--warm-up",
      paramLabel = "TIME",
      converter = Values.Time.class,
      description = "of both tenants, not measured (20s)")
  Duration warmUp = Duration.ofSeconds(20);

  @Option(
      names = "--rounds",
      paramLabel = "N",
      converter = Values.Count.class,
      description = "pairs of an alone and a flooded phase (4)")
  int rounds = 4;

  @Option(
      names = "--rate",
      paramLabel = "N",
      converter = Values.Count.class,
      description = "the quiet tenant's requests a second (20)")
  int rate = 20;

  @Option(
      names = "--flood",
      paramLabel = "N",
      converter = Values.Count.class,
      description = "the noisy tenant's requests a second (200)")
  int flood = 200;

  @Option(
      names = "--limit",
      paramLabel = "N",
      converter = Values.Count.class,
      description = "its requestsPerSecond on each node (10)")
  int limit = 10;

  @Option(
      names = "--limit-concurrent",
      paramLabel = "N",
      converter = Values.Count.class,
      description = "its concurrentRequests on each node (4)")
  int concurrent = 4;

  @Option(
      names = "--max-ratio",
      paramLabel = "X",
      description = "the most that the flood may multiply the quiet p99 by (2)")
  double maxRatio = 2;

  public Noisy(Map<String, String> environment) {
    super(environment);
  }

  @Override
  void checkFlags() {
    if (phase().isZero()) {
      throw new IllegalArgumentException(
          "--duration must give each of the " + 2 * rounds + " phases a second");
    }
  }

  // Gatling injects at a rate for whole seconds only.
  private Duration phase() {
    return Duration.ofSeconds(duration.toSeconds() / (2L * rounds));
  }

  @Override
  public List<PopulationBuilder> users(Run run) {
    Tenant free = run.createTenant(Map.of());
    Tenant limited =
        run.createTenant(Map.of("requestsPerSecond", limit, "concurrentRequests", concurrent));
    var quiet =
        new SmallTraffic(
            run, run.store(), List.of(free), new SmallContents(seed, size, duplicates));
    var noisy =
        new SmallTraffic(
            run, run.rudeStore(), List.of(limited), new SmallContents(~seed, size, duplicates));
    List<Phase> phases = phases();
    return List.of(
        arrivals(run, WARM_UP, quiet, rate, phases, List.of(WARM_UP)),
        arrivals(run, ALONE, quiet, rate, phases, List.of(ALONE)),
        arrivals(run, FLOODED, quiet, rate, phases, List.of(FLOODED)),
        arrivals(run, FLOOD, noisy, flood, phases, List.of(WARM_UP, FLOODED)));
  }

  private record Phase(String kind, Duration length) {}

  // Each round swaps the order, so that a server that is still getting faster favours neither.
  private List<Phase> phases() {
    List<Phase> phases = new ArrayList<>();
    if (warmUp.toSeconds() > 0) {
      phases.add(new Phase(WARM_UP, Duration.ofSeconds(warmUp.toSeconds())));
    }
    for (int round = 0; round < rounds; round++) {
      phases.add(new Phase(round % 2 == 0 ? ALONE : FLOODED, phase()));
      phases.add(new Phase(round % 2 == 0 ? FLOODED : ALONE, phase()));
    }
    return phases;
  }

  private static PopulationBuilder arrivals(
      Run run,
      String label,
      SmallTraffic traffic,
      int perSecond,
      List<Phase> phases,
      List<String> active) {
    List<OpenInjectionStep> steps = new ArrayList<>();
    boolean afterFlood = false;
    for (Phase phase : phases) {
      if (afterFlood && phase.kind().equals(ALONE)) {
        steps.add(nothingFor(GAP));
      }
      steps.add(
          active.contains(phase.kind())
              ? constantUsersPerSec((double) perSecond / REQUESTS_PER_USER).during(phase.length())
              : nothingFor(phase.length()));
      afterFlood = !phase.kind().equals(ALONE);
    }
    return scenario(label).exec(run.announcement(), traffic.round(label)).injectOpen(steps);
  }

  @Override
  public void judge(Tally tally, Summary summary) {
    Tally.Latency alone = latency(tally, ALONE);
    Tally.Latency flooded = latency(tally, FLOODED);
    summary.put("p99AloneMillis", alone.p99Millis());
    summary.put("p99FloodedMillis", flooded.p99Millis());
    summary.put("refused", tally.refused());
    summary.put("admitted", latency(tally, FLOOD).count());
    if (alone.count() == 0 || flooded.count() == 0) {
      summary.require(false, "the quiet tenant was not measured both alone and flooded");
      return;
    }
    double ratio = flooded.p99Millis() / alone.p99Millis();
    summary.put("ratio", Math.round(ratio * 100) / 100.0);
    summary.require(
        ratio <= maxRatio, "the flood multiplied the quiet p99 by more than " + maxRatio);
    summary.require(tally.refused() > 0, "the noisy tenant never got a 429");
  }

  private static Tally.Latency latency(Tally tally, String label) {
    return tally.latency(SmallTraffic.putName(label), SmallTraffic.getName(label));
  }
}
