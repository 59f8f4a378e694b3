package dev.hapax.cluster.upkeep;

import java.time.Duration;

/** How often this node starts each job (zero is never), and the default policy of a cycle. */
public record UpkeepSettings(
    Duration checkpointEvery,
    Duration gcEvery,
    Duration scrubEvery,
    Duration lifecycleEvery,
    CollectionPolicy policy) {}
