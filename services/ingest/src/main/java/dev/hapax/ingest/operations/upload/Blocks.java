package dev.hapax.ingest.operations.upload;

import com.google.protobuf.ByteString;

/** An upload's content, as blocks that are fed to the enclave one call at a time. */
public interface Blocks {
  /** A block's data is valid only until the next block is requested. */
  record Block(ByteString data, boolean last) {}

  /** Returns the next block, and runs the callback about once a second while it waits. */
  Block next(Runnable whileWaiting);
}
