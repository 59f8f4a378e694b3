package dev.hapax.cluster.upkeep;

import java.time.Duration;

/**
 * How often this node starts its jobs, and how a cycle runs unless a request says otherwise. Zero
 * is never.
 */
public record UpkeepSettings(
    Duration checkpointEvery,
    Duration gcEvery,
    Duration scrubEvery,
    Duration lifecycleEvery,
    CollectionPolicy policy) {}
