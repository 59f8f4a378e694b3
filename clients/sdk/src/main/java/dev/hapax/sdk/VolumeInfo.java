package dev.hapax.sdk;

import java.time.Instant;

/**
 * A volume or snapshot, as the server lists it.
 *
 * @param written the bytes of its blocks that are not zeros, which count against the quota
 */
public record VolumeInfo(
    String name, long size, long written, boolean snapshot, Instant created, Instant modified) {}
