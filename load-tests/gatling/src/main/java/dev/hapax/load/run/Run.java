package dev.hapax.load.run;

import dev.hapax.load.client.Accounts;
import dev.hapax.load.client.Ledger;
import dev.hapax.load.client.Retrier;
import dev.hapax.load.client.Store;
import dev.hapax.load.client.Target;
import dev.hapax.load.client.Tenant;
import io.gatling.app.RunResult;
import io.gatling.javaapi.core.ActionBuilder;
import io.gatling.javaapi.core.ChainBuilder;
import io.gatling.javaapi.core.CoreDsl;
import io.gatling.javaapi.core.Session;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One run from its zone to its summary, and what its users share. */
public final class Run implements AutoCloseable {
  private final Tally tally = new Tally();
  private final Ledger acknowledged = new Ledger();
  private final AtomicReference<@Nullable Long> begunAt = new AtomicReference<>();
  private final Retrier retrier;
  private final Accounts accounts;
  private final Store store;
  private final Store rudeStore;

  public Run(Target target, String adminToken) {
    retrier = new Retrier(target);
    accounts = new Accounts(target, retrier, adminToken);
    store = new Store(target, retrier, acknowledged, Store.Manners.BACK_OFF);
    rudeStore = new Store(target, retrier, acknowledged, Store.Manners.MOVE_ON);
  }

  public Summary perform(
      String name, Workload workload, Path results, boolean report, boolean keep) {
    tally.guard(name, () -> drive(new Engine(name, results), workload, report));
    if (!keep) {
      tally.guard("removing the tenants", accounts::removeTenants);
    }
    Summary summary = new Summary(tally, acknowledged.size(), retrier.retries());
    workload.judge(tally, summary);
    return summary;
  }

  private void drive(Engine engine, Workload workload, boolean report) {
    System.out.println("zone " + accounts.createZone());
    RunResult result = engine.run(() -> workload.users(this));
    System.out.println("reading back " + acknowledged.size() + " objects");
    ReadBack.all(acknowledged, store, tally);
    if (report) {
      engine.writeReport(result);
    }
  }

  public Tenant createTenant(Map<String, ?> limits) {
    return accounts.createTenant(limits);
  }

  public Store store() {
    return store;
  }

  /**
   * Does not wait after a 429. It has its own connections and threads, to delay no other client.
   */
  public Store rudeStore() {
    return rudeStore;
  }

  /** An operation that is timed and counted under this name. */
  public ActionBuilder step(String name, Consumer<Session> operation) {
    return () ->
        (context, next) -> new Step(name, operation, tally, context.coreComponents(), next);
  }

  /** Tells a program that watches the output that the traffic has begun. */
  public ChainBuilder announcement() {
    return CoreDsl.exec(session -> {
      if (begunAt.compareAndSet(null, System.nanoTime())) {
        System.out.println("running");
      }
      return session;
    });
  }

  /** Since the first announcement. */
  public Duration elapsed() {
    Long begun = begunAt.get();
    return Duration.ofNanos(begun == null ? 0 : System.nanoTime() - begun);
  }

  @Override
  public void close() {
    accounts.close();
    store.close();
    rudeStore.close();
  }
}
