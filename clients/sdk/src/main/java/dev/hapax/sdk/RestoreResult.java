package dev.hapax.sdk;

/** What a restore has brought back, or found in place. Folders are not counted. */
public record RestoreResult(long files, long bytes) {}
