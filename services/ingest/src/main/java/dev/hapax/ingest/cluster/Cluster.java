package dev.hapax.ingest.cluster;

import dev.hapax.blobstore.BlobStore;
import dev.hapax.blobstore.Room;
import dev.hapax.bridge.EnclaveClient;
import dev.hapax.bridge.KeyCourier;
import dev.hapax.bridge.KeymgrClient;
import dev.hapax.messaging.Commands;
import dev.hapax.messaging.Queries;
import dev.hapax.messaging.Time;
import dev.hapax.messaging.Topics;
import dev.hapax.protocol.jobs.Node;
import java.util.OptionalInt;
import java.util.function.IntConsumer;

/**
 * How an ingest node reaches its enclave and the other services.
 *
 * @param topics as they were when the node started
 * @param addPartitions gives the shards' topics so many partitions, unless they have them
 * @param directBytes from this size on, it writes a shard's new segments to the blob store itself
 */
public record Cluster(
    Node node,
    Topics topics,
    IntConsumer addPartitions,
    Service catalog,
    Service shards,
    KeymgrClient keymgr,
    BlobStore blobs,
    Room room,
    OptionalInt directBytes,
    EnclaveClient enclave,
    KeyCourier keys,
    Time time) {
  /** Less than this is better off sharing a container with other uploads. */
  public static final int DIRECT_CONTAINER_BYTES = 1 << 20;

  /** Commands go through Kafka, and reads straight to a partition's owner. */
  public record Service(Commands commands, Queries queries) {}
}
