package dev.hapax.ingest.cluster;

import java.util.OptionalInt;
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

/**
 * How an ingest node reaches its enclave and the other services.
 *
 * @param directBytes from this size on, it writes a shard's new segments to the blob store itself
 */
public record Cluster(
    Node node,
    Topics topics,
    Service catalog,
    Service shards,
    KeymgrClient keymgr,
    BlobStore blobs,
    Room room,
OptionalInt directBytes,
    EnclaveClient enclave,
    KeyCourier keys,
    Time time) {
  /** Commands go through Kafka, and reads straight to a partition's owner. */
  public record Service(Commands commands, Queries queries) {}
}
