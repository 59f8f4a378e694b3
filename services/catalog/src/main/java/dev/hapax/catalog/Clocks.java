package dev.hapax.catalog;

import dev.hapax.protocol.jobs.Clock;
import dev.hapax.protocol.jobs.JobCommand;
import java.time.Duration;

/** Moves the cluster's {@link Clock} on by the ticks of the ingest nodes. */
final class Clocks {
  /** A step of the system's date is believed once it has lasted for a whole period. */
  private static final Duration PERIOD = Duration.ofHours(1);

  private Clocks() {}

  /** A tick that is late or repeated adds nothing. */
  static Clock after(Clock clock, JobCommand.Tick tick) {
    if (clock.getPeriodStartMillis() == 0) {
      long start = clock.getSteadyMillis() == 0 ? tick.getDateMillis() : clock.getSteadyMillis();
      return Clock.newBuilder()
          .setSteadyMillis(start)
          .setOffsetMillis(tick.getDateMillis() - start)
          .setPeriodStartMillis(start)
          .build();
    }
    long steady = Math.max(clock.getSteadyMillis(), tick.getSteadyMillis());
    long step = tick.getDateMillis() - steady - clock.getOffsetMillis();
    long least = Math.clamp(clock.getLeastStepMillis(), Math.min(0, step), Math.max(0, step));
    Clock.Builder next = clock.toBuilder().setSteadyMillis(steady).setLeastStepMillis(least);
    if (steady - clock.getPeriodStartMillis() >= PERIOD.toMillis()) {
      next.setOffsetMillis(clock.getOffsetMillis() + least)
          .setPeriodStartMillis(steady)
          .setLeastStepMillis(step - least);
    }
    return next.build();
  }
}
