package dev.hapax.enclave.read;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.segment.Address;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Limits;

/** A segment as one shard holds it. After a split, each shard has only its own slots' chunks. */
public record ShardSegment(ByteString id, int shard, int shards)
    implements Comparable<ShardSegment> {
  public static ShardSegment with(Address address, int shards) {
    return new ShardSegment(address.segmentId(), Limits.shardOf(address.slot(), shards), shards);
  }

  /** Compares segments that have the same shard count. */
  @Override
  public int compareTo(ShardSegment other) {
    int byId = Bytes.compare(id, other.id);
    return byId != 0 ? byId : Integer.compare(shard, other.shard);
  }
}
