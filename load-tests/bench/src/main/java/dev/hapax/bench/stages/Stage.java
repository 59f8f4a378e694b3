package dev.hapax.bench.stages;

/** Where the server's Java threads spend CPU, in the order of the table. */
enum Stage {
  HTTP("HTTP"),
  CUTTING("cutting"),
  FINGERPRINTS("fingerprints"),
  COMPRESSION("compression"),
  ENCRYPTION("encryption"),
  ENCLAVE_CALLS("enclave calls and copies"),
  RECIPES("recipes"),
  SHARD_LOOKUPS("shard look-ups in the enclave"),
  INGEST("ingest, outside the enclave"),
  SHARDS("shards and catalog, outside the enclave"),
  ROCKSDB("RocksDB"),
  KAFKA_CLIENTS("Kafka clients and Streams"),
  KAFKA_BROKER("Kafka broker"),
  BLOB_STORE("blob store"),
  OTHER("other Java code");

  final String title;

  Stage(String title) {
    this.title = title;
  }
}
