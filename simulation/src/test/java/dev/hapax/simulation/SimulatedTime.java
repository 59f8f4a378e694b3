package dev.hapax.simulation;

import dev.hapax.messaging.Time;
import java.time.Duration;

/** A node's clocks and sleep. */
record SimulatedTime(Run run) implements Time {
  @Override
  public long millis() {
    return run.scheduler.clock().millis();
  }

  @Override
  public long nanos() {
    return run.scheduler.clock().nanos();
  }

  /** It may oversleep, which also makes a long wait for another job cheap. */
  @Override
  public void pause(Duration time) {
    run.scheduler.pause(run.stormy && run.oneIn(4) ? time.multipliedBy(20) : time);
  }
}
