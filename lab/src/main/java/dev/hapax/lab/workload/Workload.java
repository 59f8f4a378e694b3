package dev.hapax.lab.workload;

import java.util.List;
import java.util.Optional;

/**
 * What is uploaded, oldest first.
 *
 * @param known what the attacker holds in plaintext while the last version is uploaded
 */
public record Workload(Chunks chunks, List<Version> versions, Optional<Version> known) {
  /** This limit covers all versions together, and is about 2 TiB of data. */
  public static final int MAX_CHUNKS = 100_000_000;

  /** The attacker knows the version before the last. */
  public static Workload of(Chunks chunks, List<Version> versions) {
    return new Workload(
        chunks,
        versions,
        versions.size() < 2 ? Optional.empty() : Optional.of(versions.get(versions.size() - 2)));
  }

  public Version last() {
    return versions.getLast();
  }

  public long length() {
    return versions.stream().mapToLong(version -> version.chunks().length).sum();
  }
}
