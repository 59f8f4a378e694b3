package dev.hapax.cli.sync;

import java.time.Instant;

/** What a bucket's listing says of an object. */
record ListedObject(long size, String etag, Instant modified) {}
