package dev.hapax.sdk;

import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/**
 * Long work on the server.
 *
 * @param kind {@code gc}, {@code scrub}, {@code checkpoint}, {@code reencrypt}, {@code
 *     rotate-root}, {@code restore}, {@code lifecycle} or {@code split}
 * @param state {@code running}, {@code done} or {@code failed}
 * @param figures what it has counted so far, as longs, and times as ISO 8601 strings
 */
public record JobInfo(
    long id,
    String kind,
    String state,
    Instant started,
    Instant updated,
    Optional<Progress> progress,
    Optional<String> error,
    Map<String, Object> figures) {
  /** A job's progress, in the phase's own unit. The total is an estimate, or 0. */
  public record Progress(String phase, long done, long total) {}

  public boolean isRunning() {
    return state.equals("running");
  }

  public boolean isDone() {
    return state.equals("done");
  }

  /** Returns a figure, or zero if the job has not counted it. */
  public long count(String figure) {
    return figures.get(figure) instanceof Long count ? count : 0;
  }
}
