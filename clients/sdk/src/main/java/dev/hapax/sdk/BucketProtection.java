package dev.hapax.sdk;

import java.util.Optional;

/** How a bucket protects its objects from being overwritten or deleted. */
public record BucketProtection(
    Versioning versioning, boolean objectLock, Optional<DefaultRetention> defaultRetention) {}
