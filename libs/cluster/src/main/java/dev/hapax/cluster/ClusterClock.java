package dev.hapax.cluster;

import dev.hapax.messaging.Time;
import dev.hapax.protocol.jobs.Clock;
import dev.hapax.protocol.jobs.JobCommand;
import java.time.Duration;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * This node's view of the cluster's clock, which is part of the cluster state.
 *
 * <p>The <em>steady time</em> gains only what a running node has measured, so neither a change of a
 * system's date nor a stop moves it. It times the grace period and the meters.
 *
 * <p>The cluster state also says which date to expect at a steady time. While this system's date is
 * far from that, nobody knows which of the two is right. So whatever is created takes the later
 * date, and whatever expires goes by the earlier date.
 */
public final class ClusterClock {
  public static final Duration TICK_EVERY = Duration.ofSeconds(15);

  /**
   * No node runs further ahead of the stored clock than this. So between two ticks the steady time
   * gains at most this much more than has really passed.
   */
  public static final Duration MAX_LEAD = TICK_EVERY.multipliedBy(2);

  /** The system's date is believed while it is this close to the expected one. */
  private static final long TOLERANCE_MILLIS = Duration.ofMinutes(5).toMillis();

  /** The stored clock's steady time at one reading of the node's timer. */
  private record Reading(long steadyMillis, long nanos, long offsetMillis) {
    long at(long nowNanos) {
      return steadyMillis + Math.min((nowNanos - nanos) / 1_000_000, MAX_LEAD.toMillis());
    }
  }

  private final Time time;
  private final Function<JobCommand.Tick, Clock> sendTick;
  private volatile @Nullable Reading last;

  ClusterClock(Time time, Function<JobCommand.Tick, Clock> sendTick) {
    this.time = time;
    this.sendTick = sendTick;
  }

  /** Synchronises the stored clock and this node's, and returns the stored steady time. */
  public long tick() {
    return exchange().steadyMillis();
  }

  public long steadyMillis() {
    return reading().at(time.nanos());
  }

  /** Returns the date for whatever is created. */
  public long latestMillis() {
    return Math.max(time.millis(), expectedMillis() - TOLERANCE_MILLIS);
  }

  /** Returns the date for whatever expires. */
  public long earliestMillis() {
    return Math.min(time.millis(), expectedMillis() + TOLERANCE_MILLIS);
  }

  private long expectedMillis() {
    Reading reading = reading();
    return reading.at(time.nanos()) + reading.offsetMillis();
  }

  private Reading reading() {
    Reading known = last;
    return known == null ? exchange() : known;
  }

  private Reading exchange() {
    Reading known = last;
    long sentAt = time.nanos();
    long sent = known == null ? 0 : known.at(sentAt);
    Clock clock =
        sendTick.apply(
            JobCommand.Tick.newBuilder()
                .setSteadyMillis(sent)
                .setDateMillis(time.millis())
                .build());
    long now = time.nanos();
    if (clock.getPeriodStartMillis() == 0) {
      // The cluster does not serve yet, and its clock has not started.
      return new Reading(0, now, time.millis());
    }
    // Going on from the moment of sending loses no time to the round trip.
    var own = new Reading(sent, sentAt, clock.getOffsetMillis());
    var theirs = new Reading(clock.getSteadyMillis(), now, clock.getOffsetMillis());
    last = own.at(now) >= theirs.steadyMillis() ? own : theirs;
    return theirs;
  }
}
