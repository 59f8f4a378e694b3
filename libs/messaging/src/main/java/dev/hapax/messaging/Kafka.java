package dev.hapax.messaging;

import dev.hapax.messaging.internals.ReplacedClock;
import dev.hapax.protocol.Limits;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** How to reach a Kafka cluster, and the clients for it. */
public final class Kafka {
  public static final int MAX_RECORD_BYTES = 2 << 20;

  /** A member that has crashed keeps its partitions this long, unless it comes back. */
  public static final int SESSION_TIMEOUT_MILLIS = 10_000;

  /** A group's members see the partitions that a split has added within this time. */
  public static final int METADATA_AGE_MILLIS = 5000;

  private final Map<String, Object> connection;
  private final short replicas;

  /** The connection holds the bootstrap servers and security settings. */
  public Kafka(Map<String, Object> connection, int replicas) {
    ReplacedClock.requireInUse();
    this.connection = Map.copyOf(connection);
    this.replicas = (short) replicas;
  }

  public short replicas() {
    return replicas;
  }

  public Map<String, Object> settings() {
    Map<String, Object> settings = new HashMap<>(connection);
    settings.put("enable.metrics.push", false);
    settings.put("metric.reporters", "");
    settings.put("retry.backoff.ms", 20);
    settings.put("send.buffer.bytes", -1);
    settings.put("receive.buffer.bytes", -1);
    return settings;
  }

  public Admin admin() {
    Map<String, Object> settings = settings();
    // Without this setting, the client spins on a whole core while no broker answers.
    settings.put("metadata.recovery.strategy", "none");
    return Admin.create(settings);
  }

  public KafkaProducer<byte[], byte[]> producer() {
    return producer(Limits.SLOTS);
  }

  /** Each batch costs a sync, and those of all the partitions share the producer's 32 MiB. */
  public KafkaProducer<byte[], byte[]> producer(int partitions) {
    Map<String, Object> settings = settings();
    // Each request is a sync, and what is sent during one goes into the next.
    settings.put(ProducerConfig.LINGER_MS_CONFIG, 0);
    settings.put(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, 1);
    settings.put(
        ProducerConfig.BATCH_SIZE_CONFIG, Math.clamp((4 << 20) / partitions, 128 << 10, 1 << 20));
    settings.put(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, 2 * MAX_RECORD_BYTES);
    settings.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, 30_000);
    settings.put(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, 45_000);
    return new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
  }

  public KafkaConsumer<byte[], byte[]> consumer(Map<String, Object> extra) {
    Map<String, Object> settings = settings();
    settings.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
    settings.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
    settings.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
    settings.put(ConsumerConfig.FETCH_MAX_BYTES_CONFIG, 16 << 20);
    settings.putAll(extra);
    return new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
  }
}
