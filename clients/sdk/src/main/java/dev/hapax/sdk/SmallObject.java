package dev.hapax.sdk;

import java.nio.ByteBuffer;

/** An object of a {@linkplain Batches#put batch}. */
public record SmallObject(String key, ByteBuffer content, PutOptions options) {}
