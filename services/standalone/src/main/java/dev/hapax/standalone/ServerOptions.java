package dev.hapax.standalone;

import dev.hapax.dedup.shard.ShardMachine;
import dev.hapax.host.Enclaves;
import dev.hapax.ingest.IngestService;
import dev.hapax.standalone.files.RecoveryFiles;
import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;

/** The checked flags of {@code serve}. Without a shard count, a store keeps the one it has. */
record ServerOptions(
    IngestService.Settings ingest,
    OptionalInt shards,
    ShardMachine.Sizes shardSizes,
    Enclaves.Choice enclave,
    Optional<Path> previousImage,
    RecoveryFiles recovery,
    boolean manualInit,
    boolean recover,
    boolean restore,
    OptionalLong reserve) {}
