package dev.hapax.ingest.operations.upload;

import com.google.protobuf.ByteString;

/** An upload's content, cut into what one call feeds the enclave. */
public interface Blocks {
  /** Valid until the next one is asked for. */
  record Block(ByteString data, boolean last) {}

  /** Runs the callback about once a second while it waits. */
  Block next(Runnable whileWaiting);
}
