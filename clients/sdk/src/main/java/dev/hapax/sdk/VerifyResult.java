package dev.hapax.sdk;

/** A check that has found no damage. The bytes are those of the files that it has read. */
public record VerifyResult(int snapshots, long readBytes) {}
