package dev.hapax.sdk;

/**
 * The answer to a part's upload; in a sealed bucket, the enclave's own. Make one only from such an
 * answer that you have kept, never from a {@link ListedPart}.
 */
public record StoredPart(int number, long size, String etag) {}
