package dev.hapax.sdk;

import java.time.Instant;
import java.util.Optional;

/** A bucket as the server lists it. The key id is that of a sealed one's current key. */
public record BucketInfo(String name, BucketMode mode, Instant created, Optional<String> keyId) {}
