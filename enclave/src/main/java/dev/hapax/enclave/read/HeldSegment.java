package dev.hapax.enclave.read;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.segment.Address;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Limits;

/** A segment as one shard holds it. After a split, each has only the chunks of its own slots. */
record HeldSegment(ByteString id, int shard, int shards) implements Comparable<HeldSegment> {
  static HeldSegment with(Address address, int shards) {
    return new HeldSegment(address.segmentId(), Limits.shardOf(address.slot(), shards), shards);
  }

  /** Among those of one shard count. */
  @Override
  public int compareTo(HeldSegment other) {
    int byId = Bytes.compare(id, other.id);
    return byId != 0 ? byId : Integer.compare(shard, other.shard);
  }
}
