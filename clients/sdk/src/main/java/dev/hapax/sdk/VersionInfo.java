package dev.hapax.sdk;

import java.time.Instant;
import java.util.Optional;

/**
 * A version or a delete marker, as the server's host lists it.
 *
 * @param nullVersion whether it was written while versioning was off or suspended, so that the id
 *     {@code null} names it too
 * @param etag empty for a delete marker
 */
public record VersionInfo(
    String key,
    String versionId,
    boolean latest,
    boolean deleteMarker,
    boolean nullVersion,
    long size,
    Optional<String> etag,
    Instant modified,
    Optional<Retention> retention,
    boolean legalHold) {}
