package dev.hapax.sdk.backup.store;

import dev.hapax.posix.FileStatus;
import dev.hapax.protocol.backup.Snapshot;
import dev.hapax.protocol.backup.Time;
import java.time.Instant;

/** Times as backups store them. */
public final class Times {
  public static final Instant EARLIEST = Instant.EPOCH;
  public static final Instant LATEST = Instant.ofEpochSecond(253_402_300_799L);

  private Times() {}

  public static Time of(Instant time) {
    return Time.newBuilder().setSeconds(time.getEpochSecond()).setNanos(time.getNano()).build();
  }

  /** Returns the time, clamped so that a calendar can hold it even if the snapshot is forged. */
  public static Instant timeOf(Snapshot snapshot) {
    Instant time = instantOf(snapshot.getTime());
    return time.isBefore(EARLIEST) ? EARLIEST : time.isAfter(LATEST) ? LATEST : time;
  }

  public static Instant instantOf(Time time) {
    return FileStatus.timeOf(time.getSeconds(), Math.clamp(time.getNanos(), 0, 999_999_999));
  }
}
