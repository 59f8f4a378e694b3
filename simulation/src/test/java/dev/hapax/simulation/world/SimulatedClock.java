package dev.hapax.simulation.world;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.TreeSet;

/** Simulated time and its timers. It moves only when the scheduler moves it. */
public final class SimulatedClock implements InstantSource {
  private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");

  private record Alarm(
      long due, long number, SimulatedProcess process, boolean background, Runnable action) {}

  private final TreeSet<Alarm> alarms =
      new TreeSet<>(Comparator.comparingLong(Alarm::due).thenComparingLong(Alarm::number));
  private long alarmsSet;
  private int foregroundAlarms;
  private long nanos;
  private Instant wallClockAtZero = START;

  SimulatedClock() {}

  /** Never goes back, like {@link System#nanoTime}. */
  public long nanos() {
    return nanos;
  }

  @Override
  public Instant instant() {
    return wallClockAtZero.plusNanos(nanos);
  }

  /** Forwards or backwards. Timers and {@link #nanos} do not notice. */
  public void jumpWallClock(Duration jump) {
    wallClockAtZero = wallClockAtZero.plus(jump);
  }

  /** The action runs between steps, so it may only wake or start threads. */
  Timer set(SimulatedProcess process, Duration delay, boolean background, Runnable action) {
    var alarm = new Alarm(nanos + delay.toNanos(), alarmsSet++, process, background, action);
    if (process.isAlive()) {
      alarms.add(alarm);
      foregroundAlarms += background ? 0 : 1;
    }
    return () -> remove(alarm);
  }

  void cancelAllOf(SimulatedProcess process) {
    alarms.stream().filter(alarm -> alarm.process().equals(process)).toList().forEach(this::remove);
  }

  void advance(long byNanos) {
    nanos += byNanos;
    while (!alarms.isEmpty() && alarms.first().due() <= nanos) {
      Alarm alarm = alarms.first();
      remove(alarm);
      alarm.action().run();
    }
  }

  /** Background timers do not count: they alone would go on for ever. */
  boolean isIdle() {
    return foregroundAlarms == 0;
  }

  boolean skipToNextTimer() {
    if (isIdle()) {
      return false;
    }
    advance(Math.max(0, alarms.first().due() - nanos));
    return true;
  }

  private void remove(Alarm alarm) {
    if (alarms.remove(alarm) && !alarm.background()) {
      foregroundAlarms--;
    }
  }
}
