package dev.hapax.simulation.world;

import com.google.protobuf.ByteString;

/** A command or a reply. */
record LogRecord(ByteString requestId, byte[] bytes) {}
