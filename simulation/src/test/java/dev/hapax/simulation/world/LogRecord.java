package dev.hapax.simulation.world;

import com.google.protobuf.ByteString;
import org.jspecify.annotations.Nullable;

/** A command or a reply. Without bytes, it is an owner's marker. */
record LogRecord(ByteString requestId, byte @Nullable [] bytes) {}
