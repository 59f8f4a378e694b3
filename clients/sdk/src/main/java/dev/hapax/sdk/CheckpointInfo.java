package dev.hapax.sdk;

import java.time.Instant;

/** A copy of the catalog in the blob store, with every write that was acknowledged by its time. */
public record CheckpointInfo(long number, Instant completeUpTo) {}
