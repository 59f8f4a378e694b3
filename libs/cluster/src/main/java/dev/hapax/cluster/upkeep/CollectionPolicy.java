package dev.hapax.cluster.upkeep;

import java.time.Duration;

/**
 * How a collection cycle runs.
 *
 * @param grace what a checkpoint holds stays restorable for this long after its deletion
 * @param abandoned a multipart upload that got no part for this long is removed
 * @param maxGarbagePercent a container with more garbage is rewritten
 * @param bytesPerSecond 0 is no limit
 */
public record CollectionPolicy(
    Duration grace, Duration abandoned, int maxGarbagePercent, long bytesPerSecond) {}
