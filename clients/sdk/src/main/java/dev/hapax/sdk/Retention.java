package dev.hapax.sdk;

import java.time.Instant;

/** Keeps one version from being deleted until a time. */
public record Retention(RetentionMode mode, Instant until) {}
