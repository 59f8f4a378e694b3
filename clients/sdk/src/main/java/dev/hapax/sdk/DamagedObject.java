package dev.hapax.sdk;

/** An object that a scrub could not read or mend. The key is empty for an unfinished upload. */
public record DamagedObject(String tenant, String bucket, String key) {}
