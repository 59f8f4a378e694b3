package dev.hapax.load.simulations;

import static io.gatling.javaapi.core.CoreDsl.doIf;
import static io.gatling.javaapi.core.CoreDsl.exec;

import dev.hapax.load.client.Ledger;
import dev.hapax.load.client.Store;
import dev.hapax.load.client.Tenant;
import dev.hapax.load.content.SmallContents;
import dev.hapax.load.run.Run;
import io.gatling.javaapi.core.ChainBuilder;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Clients that write a new small object and then read any that one of them wrote. */
final class SmallTraffic {
  private final Ledger stored = new Ledger();
  private final AtomicLong keys = new AtomicLong();
  private final Run run;
  private final Store store;
  private final List<Tenant> tenants;
  private final SmallContents contents;

  SmallTraffic(Run run, Store store, List<Tenant> tenants, SmallContents contents) {
    this.run = run;
    this.store = store;
    this.tenants = tenants;
    this.contents = contents;
  }

  static String putName(String label) {
    return label + " put";
  }

  static String getName(String label) {
    return label + " get";
  }

  /** Its two operations are counted under {@code label}. */
  ChainBuilder round(String label) {
    return exec(
        run.step(putName(label), _ -> put()),
        doIf(_ -> stored.size() > 0)
            .then(run.step(getName(label), _ -> store.verify(stored.any()))));
  }

  private void put() {
    long number = keys.getAndIncrement();
    Tenant tenant = tenants.get(Math.floorMod(number, tenants.size()));
    stored.add(store.put(tenant, "small/" + number, contents.next()));
  }
}
