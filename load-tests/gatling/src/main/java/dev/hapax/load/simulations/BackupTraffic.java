package dev.hapax.load.simulations;

import static io.gatling.javaapi.core.CoreDsl.atOnceUsers;
import static io.gatling.javaapi.core.CoreDsl.doIf;
import static io.gatling.javaapi.core.CoreDsl.exec;
import static io.gatling.javaapi.core.CoreDsl.scenario;

import dev.hapax.load.client.Ledger;
import dev.hapax.load.client.StoredObject;
import dev.hapax.load.client.Tenant;
import dev.hapax.load.content.Content;
import dev.hapax.load.content.Seeds;
import dev.hapax.load.run.Run;
import io.gatling.javaapi.core.ChainBuilder;
import io.gatling.javaapi.core.PopulationBuilder;
import io.gatling.javaapi.core.Session;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** Machines that each back up one object a night, and now and then read one of theirs back. */
final class BackupTraffic {
  private static final String MACHINE = "machine";
  private static final int NIGHTS_PER_READ = 3;

  private final Ledger backups = new Ledger();
  private final AtomicInteger machines = new AtomicInteger();
  private final Run run;
  private final List<Tenant> tenants;
  private final long seed;
  private final long size;
  private final double duplicates;

  BackupTraffic(Run run, List<Tenant> tenants, long seed, long size, double duplicates) {
    this.run = run;
    this.tenants = tenants;
    this.seed = seed;
    this.size = size;
    this.duplicates = duplicates;
  }

  /** Those of all machines. */
  Ledger backups() {
    return backups;
  }

  /** One machine for each tenant, which stores this many nights and leaves. */
  PopulationBuilder seeding(int nights) {
    return scenario("seeding")
        .exec(this::withMachine)
        .repeat(nights)
        .on(run.step("seed", session -> machine(session).backUp()))
        .injectOpen(atOnceUsers(tenants.size()));
  }

  private Session withMachine(Session session) {
    return session.contains(MACHINE)
        ? session
        : session.set(MACHINE, new Machine(machines.getAndIncrement()));
  }

  ChainBuilder round() {
    return exec(
        exec(this::withMachine),
        run.step("backup put", session -> machine(session).backUp()),
        doIf(session -> machine(session).isDueToRead())
            .then(
                run.step("backup get", session -> run.store().verify(machine(session).own.any()))));
  }

  private static Machine machine(Session session) {
    return session.get(MACHINE);
  }

  private final class Machine {
    private final Ledger own = new Ledger();
    private final int number;
    private Content tonight;

    Machine(int number) {
      this.number = number;
      this.tonight = new Content(Seeds.derive(seed, number), size, duplicates, 0);
    }

    void backUp() {
      Content content = tonight;
      tonight = content.nextNight();
      String key = "machine-" + number + "/night-" + content.night();
      StoredObject stored = run.store().put(tenants.get(number % tenants.size()), key, content);
      own.add(stored);
      backups.add(stored);
    }

    boolean isDueToRead() {
      return own.size() % NIGHTS_PER_READ == 1;
    }
  }
}
