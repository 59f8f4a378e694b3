package dev.hapax.cluster;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;

/** Picks a tenant's or zone's catalog partition by its name, which keeps names unique. */
public record Route(int hash) {
  /** The first partition also has the cluster state, the jobs and the size history. */
  public static final Route CLUSTER_STATE = new Route(0);

  public static Route of(String name) {
    return new Route(
        Bytes.sha256(ByteString.copyFromUtf8(name)).asReadOnlyByteBuffer().getShort() & 0xffff);
  }

  int partition(int partitions) {
    return hash % partitions;
  }
}
