package dev.hapax.sdk;

import java.time.Instant;

/** An unfinished upload as the server lists it. The size is that of its parts so far. */
public record UploadInfo(String id, String key, long size, Instant created, Instant modified) {}
