package dev.hapax.cluster;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;

/**
 * Picks the catalog partition of a tenant or zone. It comes from the name, which is so kept unique.
 */
public record Route(int hash) {
  /** The first partition also has what belongs to the whole cluster: the ledger, jobs and sizes. */
  public static final Route CLUSTER_STATE = new Route(0);

  public static Route of(String name) {
    return new Route(
        Bytes.sha256(ByteString.copyFromUtf8(name)).asReadOnlyByteBuffer().getShort() & 0xffff);
  }

  int partition(int partitions) {
    return hash % partitions;
  }
}
