package dev.hapax.sdk;

import java.time.Instant;

/**
 * A part as the host lists it. It cannot be joined, since a host could list an earlier upload of
 * the same number. It only tells whether a {@link StoredPart} is still there.
 */
public record ListedPart(int number, long size, String etag, Instant modified) {}
