package dev.hapax.load.simulations;

import static io.gatling.javaapi.core.CoreDsl.exec;
import static io.gatling.javaapi.core.CoreDsl.exitHereIf;

import dev.hapax.load.client.Ledger;
import dev.hapax.load.client.StoredObject;
import dev.hapax.load.run.Run;
import io.gatling.javaapi.core.ChainBuilder;
import io.gatling.javaapi.core.Session;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Clients that go through all backups, each from its own start, and read them whole and in part.
 */
final class RestoreTraffic {
  private static final String PLACE = "place";
  private static final long MAX_RANGE = 1 << 20;

  private final Run run;
  private final Ledger backups;

  RestoreTraffic(Run run, Ledger backups) {
    this.run = run;
    this.backups = backups;
  }

  ChainBuilder round() {
    return exec(
        exitHereIf(_ -> backups.size() == 0), // the seeding failed
        exec(RestoreTraffic::advance),
        run.step("restore get", session -> run.store().verify(current(session))),
        run.step("restore range", session -> readRange(current(session))));
  }

  private static Session advance(Session session) {
    return session.set(
        PLACE, session.contains(PLACE) ? session.getLong(PLACE) + 1 : session.userId());
  }

  private StoredObject current(Session session) {
    return backups.get(session.getLong(PLACE));
  }

  private void readRange(StoredObject object) {
    ThreadLocalRandom random = ThreadLocalRandom.current();
    long size = object.content().size();
    long offset = random.nextLong(size);
    run.store()
        .verifyRange(object, offset, 1 + random.nextLong(Math.min(MAX_RANGE, size - offset)));
  }
}
