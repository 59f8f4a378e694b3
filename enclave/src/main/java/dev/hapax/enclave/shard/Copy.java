package dev.hapax.enclave.shard;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.segment.SegmentContents;

/** One of the copies that a zone's policy keeps of a chunk. Each has a tag of its own. */
record Copy(ByteString fingerprint, int number) {
  static Copy of(SegmentContents.Entry chunk) {
    return new Copy(chunk.fingerprint(), chunk.copy());
  }
}
