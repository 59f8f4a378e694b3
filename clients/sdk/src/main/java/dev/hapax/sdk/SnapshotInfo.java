package dev.hapax.sdk;

import java.time.Instant;
import java.util.List;

/**
 * A snapshot.
 *
 * @param paths absolute. With the host, they tell which snapshots belong together.
 * @param files of every kind but folders
 * @param problems how many files it lacks, or has in a state that may not be consistent
 */
public record SnapshotInfo(
    String id,
    Instant time,
    String host,
    List<String> paths,
    List<String> tags,
    long files,
    long bytes,
    long problems) {
  public SnapshotInfo {
    paths = List.copyOf(paths);
    tags = List.copyOf(tags);
  }
}
