package dev.hapax.sdk;

import java.util.List;
import java.util.Optional;

/** Picks snapshots that have this host, if one is given, and all of these paths and tags. */
public record SnapshotFilter(Optional<String> host, List<String> paths, List<String> tags) {
  public static final SnapshotFilter ALL =
      new SnapshotFilter(Optional.empty(), List.of(), List.of());

  public SnapshotFilter {
    paths = List.copyOf(paths);
    tags = List.copyOf(tags);
  }

  public boolean matches(SnapshotInfo snapshot) {
    return host.map(snapshot.host()::equals).orElse(true)
        && snapshot.paths().containsAll(paths)
        && snapshot.tags().containsAll(tags);
  }
}
