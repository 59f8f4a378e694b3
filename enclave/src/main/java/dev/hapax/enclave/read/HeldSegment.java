package dev.hapax.enclave.read;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.segment.Address;
import dev.hapax.protocol.Limits;

/** A segment as one shard holds it. After a split, each has only the chunks of its own slots. */
record HeldSegment(ByteString id, int shard, int shards) {
  static HeldSegment with(Address address, int shards) {
    return new HeldSegment(address.segmentId(), Limits.shardOf(address.slot(), shards), shards);
  }
}
