package dev.hapax.cluster;

import dev.hapax.blobstore.BlobStore;
import dev.hapax.blobstore.DiskSpace;
import dev.hapax.bridge.EnclaveClient;
import dev.hapax.bridge.KeyFetcher;
import dev.hapax.bridge.KeymgrClient;
import dev.hapax.messaging.Commands;
import dev.hapax.messaging.Queries;
import dev.hapax.messaging.Time;
import dev.hapax.messaging.Topics;
import dev.hapax.protocol.jobs.Node;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.function.IntConsumer;

/**
 * A node's clients of the other services, of the blob store and of its own enclave.
 *
 * @param topics the topics as they were when the node started
 * @param addPartitions raises the shards' topics to so many partitions, unless they have them
 */
public record Cluster(
    Node node,
    Topics topics,
    IntConsumer addPartitions,
    CatalogClient catalog,
    ShardClient shards,
    KeymgrClient keymgr,
    BlobStore blobs,
    DiskSpace room,
    EnclaveClient enclave,
    KeyFetcher keys,
    Time time,
    MeterRegistry metrics) {
  /** Commands go through Kafka, and queries go straight to a partition's owner. */
  public record Connection(Commands commands, Queries queries) {}

  public ClusterStateClient state() {
    return new ClusterStateClient(catalog);
  }
}
