package dev.hapax.ingest.cluster;

import dev.hapax.blobstore.BlobStore;
import dev.hapax.bridge.EnclaveClient;
import dev.hapax.bridge.KeyCourier;
import dev.hapax.bridge.KeymgrClient;
import dev.hapax.messaging.Kafka;
import dev.hapax.messaging.Topics;
import dev.hapax.messaging.rpc.QueryClient;

/** How an ingest node reaches its enclave and the other services. */
public record Cluster(
    Kafka kafka,
    Topics topics,
    QueryClient catalog,
    QueryClient shards,
    KeymgrClient keymgr,
    BlobStore blobs,
    EnclaveClient enclave,
    KeyCourier keys) {}
