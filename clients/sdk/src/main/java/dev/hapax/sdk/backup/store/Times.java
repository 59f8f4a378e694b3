package dev.hapax.sdk.backup.store;

import dev.hapax.posix.FileStatus;
import dev.hapax.protocol.backup.Time;
import java.time.Instant;

/** Times as backups store them. */
public final class Times {
  private Times() {}

  public static Time of(Instant time) {
    return Time.newBuilder().setSeconds(time.getEpochSecond()).setNanos(time.getNano()).build();
  }

  public static Instant instantOf(Time time) {
    return FileStatus.timeOf(time.getSeconds(), Math.clamp(time.getNanos(), 0, 999_999_999));
  }
}
