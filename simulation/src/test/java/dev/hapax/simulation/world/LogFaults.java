package dev.hapax.simulation.world;

import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;

/** How often each fault strikes. All rates start at zero and may change at any time. */
public final class LogFaults {
  private final Scheduler scheduler;
  private final Map<LogFault, Double> rates = new EnumMap<>(LogFault.class);
  private final Map<LogFault, Integer> strikes = new EnumMap<>(LogFault.class);
  private Duration longDelay = Duration.ofMinutes(3);

  LogFaults(Scheduler scheduler) {
    this.scheduler = scheduler;
  }

  public void setRate(LogFault fault, double rate) {
    rates.put(fault, rate);
  }

  public void setAllRates(double rate) {
    for (LogFault fault : LogFault.values()) {
      setRate(fault, rate);
    }
  }

  public void setLongDelay(Duration longest) {
    longDelay = longest;
  }

  /** How often it has struck. */
  public int count(LogFault fault) {
    return strikes.getOrDefault(fault, 0);
  }

  boolean strikes(LogFault fault) {
    boolean struck = scheduler.chance(rates.getOrDefault(fault, 0.0));
    if (struck) {
      strikes.merge(fault, 1, Integer::sum);
    }
    return struck;
  }

  Duration drawLongDelay() {
    return scheduler.upTo(longDelay);
  }
}
