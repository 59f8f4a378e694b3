package dev.hapax.load.run;

import com.typesafe.scalalogging.Logger;
import io.gatling.commons.stats.KO$;
import io.gatling.commons.stats.OK$;
import io.gatling.core.CoreComponents;
import io.gatling.core.action.Action;
import io.gatling.javaapi.core.Session;
import java.util.Optional;
import java.util.function.Consumer;
import scala.Option;

/**
 * A Gatling action that runs one blocking operation on a virtual thread and reports it as a
 * request.
 *
 * <p>It stands in for Gatling's HTTP protocol, whose time-out covers a whole transfer, however well
 * that is going, and whose checks never see a body that was cut short.
 */
final class Step implements Action {
  private final String name;
  private final Consumer<Session> operation;
  private final Tally tally;
  private final CoreComponents gatling;
  private final Action next;
  private Logger logger = Logger.apply(Step.class);

  Step(String name, Consumer<Session> operation, Tally tally, CoreComponents gatling, Action next) {
    this.name = name;
    this.operation = operation;
    this.tally = tally;
    this.gatling = gatling;
    this.next = next;
  }

  @Override
  public void execute(io.gatling.core.session.Session session) {
    Thread.startVirtualThread(() -> {
      try {
        perform(session);
      } finally {
        next.$bang(session);
      }
    });
  }

  private void perform(io.gatling.core.session.Session session) {
    long start = gatling.clock().nowMillis();
    Optional<RuntimeException> problem =
        tally.measure(name, () -> operation.accept(new Session(session)));
    gatling
        .statsEngine()
        .logResponse(
            session.scenario(),
            session.groups(),
            name,
            start,
            gatling.clock().nowMillis(),
            problem.isEmpty() ? OK$.MODULE$ : KO$.MODULE$,
            Option.empty(),
            Option.apply(problem.map(Throwable::getMessage).orElse(null)));
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public Logger logger() {
    return logger;
  }

  // How a Scala trait's field looks from Java.
  @Override
  public void com$typesafe$scalalogging$StrictLogging$_setter_$logger_$eq(Logger logger) {
    this.logger = logger;
  }
}
