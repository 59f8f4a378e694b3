package dev.hapax.cluster.upkeep;

import dev.hapax.protocol.catalog.Zone;
import java.util.Optional;

/** A job that an operator can ask for. */
public sealed interface JobRequest {
  record Collect(CollectionPolicy policy) implements JobRequest {}

  record Scrub(long bytesPerSecond) implements JobRequest {}

  record ApplyLifecycle() implements JobRequest {}

  record WriteCheckpoint() implements JobRequest {}

  /** Without a number, it takes the newest checkpoint that is whole. */
  record Restore(Optional<Long> checkpoint) implements JobRequest {}

  record Split(int shards) implements JobRequest {}

  record RotateRootKey() implements JobRequest {}

  record Reencrypt(Zone zone, CollectionPolicy policy) implements JobRequest {}
}
