package dev.hapax.bench.stages;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClassifierTest {
  @ParameterizedTest
  @CsvSource({
    "CUTTING, java.util.Arrays dev.hapax.chunking.A dev.hapax.enclave.upload.B",
    "COMPRESSION, java.util.Arrays dev.hapax.chunking.Compressor dev.hapax.enclave.upload.B",
    "FINGERPRINTS, javax.crypto.Mac dev.hapax.crypto.Prf dev.hapax.enclave.upload.A dev.hapax.chunking.B",
    "SHARD_LOOKUPS, javax.crypto.Mac dev.hapax.crypto.Prf dev.hapax.enclave.shard.A",
    "ENCRYPTION, javax.crypto.Cipher dev.hapax.crypto.A dev.hapax.enclave.segment.B",
    "ENCLAVE_CALLS, com.google.protobuf.A dev.hapax.protocol.B dev.hapax.bridge.C dev.hapax.ingest.D",
    "ROCKSDB, org.rocksdb.A org.apache.kafka.streams.B dev.hapax.dedup.shard.C",
    "KAFKA_CLIENTS, org.apache.kafka.common.A org.apache.kafka.clients.B dev.hapax.ingest.C",
    "KAFKA_BROKER, org.apache.kafka.common.A org.apache.kafka.clients.B kafka.server.C",
    "OTHER, java.util.concurrent.ForkJoinPool"
  })
  void givesAStackToOneStage(Stage stage, String innermostFirst) {
    assertThat(Classifier.classify(List.of(innermostFirst.split(" ")))).isEqualTo(stage);
  }
}
