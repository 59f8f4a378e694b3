package dev.hapax.sdk;

import java.util.Optional;

/**
 * The version that a delete removed, or the delete marker that it added. Both fields are empty or
 * false if the answer was lost, and a repeat found the work done.
 *
 * @param versionId empty for a null version
 */
public record Deletion(Optional<String> versionId, boolean deleteMarker) {}
