package dev.hapax.bench.stages;

import java.util.List;
import java.util.Optional;

/**
 * Gives a stack to one stage. Code that every stage uses, such as the JDK's, protobuf's and Kafka's
 * common classes, has no rule, and so counts for its caller.
 */
final class Classifier {
  private record Rule(Stage stage, List<String> prefixes) {
    Rule(Stage stage, String... prefixes) {
      this(stage, List.of(prefixes));
    }
  }

  /** These keep all that they call: a tag is not a fingerprint, and the broker has clients too. */
  private static final List<Rule> WITH_CALLEES =
      List.of(
          new Rule(Stage.SHARD_LOOKUPS, "dev.hapax.enclave.shard.", "dev.hapax.enclave.privacy."),
          new Rule(Stage.RECIPES, "dev.hapax.enclave.recipe."),
          new Rule(
              Stage.KAFKA_BROKER,
              "kafka.",
              "org.apache.kafka.controller.",
              "org.apache.kafka.coordinator.",
              "org.apache.kafka.image.",
              "org.apache.kafka.network.",
              "org.apache.kafka.queue.",
              "org.apache.kafka.raft.",
              "org.apache.kafka.server.",
              "org.apache.kafka.storage."));

  /** The first rule that fits a frame has it. */
  private static final List<Rule> INNERMOST =
      List.of(
          new Rule(Stage.COMPRESSION, "com.github.luben.zstd.", "dev.hapax.chunking.Compressor"),
          new Rule(Stage.CUTTING, "dev.hapax.chunking."),
          new Rule(Stage.FINGERPRINTS, "dev.hapax.crypto.Prf"),
          new Rule(Stage.ENCRYPTION, "dev.hapax.crypto."),
          new Rule(Stage.ENCLAVE_CALLS, "dev.hapax.enclave.", "dev.hapax.bridge."),
          new Rule(Stage.ROCKSDB, "org.rocksdb."),
          new Rule(Stage.BLOB_STORE, "dev.hapax.blobstore.", "dev.hapax.dedup.container."),
          new Rule(
              Stage.KAFKA_CLIENTS,
              "org.apache.kafka.clients.",
              "org.apache.kafka.streams.",
              "dev.hapax.messaging.internals.",
              "dev.hapax.messaging.streams."),
          new Rule(
              Stage.HTTP,
              "io.netty.",
              "reactor.",
              "org.springframework.",
              "dev.hapax.ingest.http."),
          new Rule(Stage.INGEST, "dev.hapax.ingest."),
          new Rule(
              Stage.SHARDS, "dev.hapax.dedup.", "dev.hapax.catalog.", "dev.hapax.messaging.rpc."));

  private Classifier() {}

  /** Takes the class of each frame, innermost first. */
  static Stage classify(List<String> classes) {
    return firstMatch(WITH_CALLEES, classes)
        .or(() -> firstMatch(INNERMOST, classes))
        .orElse(Stage.OTHER);
  }

  private static Optional<Stage> firstMatch(List<Rule> rules, List<String> classes) {
    for (String name : classes) {
      for (Rule rule : rules) {
        if (rule.prefixes().stream().anyMatch(name::startsWith)) {
          return Optional.of(rule.stage());
        }
      }
    }
    return Optional.empty();
  }
}
