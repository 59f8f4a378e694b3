package dev.hapax.messaging;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.Feature;
import org.apache.kafka.server.common.MetadataVersion;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** One real broker on loopback, for all tests of this JVM. */
public final class SharedBroker implements BeforeAllCallback {
  private Running running;

  @Override
  public void beforeAll(ExtensionContext context) {
    running =
        context
            .getRoot()
            .getStore(ExtensionContext.Namespace.GLOBAL)
            .computeIfAbsent(Running.class, _ -> start(), Running.class);
  }

  public Kafka kafka() {
    return running.kafka();
  }

  /** The folder is deleted when the broker has stopped. */
  public Path newFolder() throws IOException {
    return Files.createTempDirectory(running.folder(), "state");
  }

  /** Makes the service's topics with the product's settings. */
  public Topics.Service newService(String name, int partitions) {
    var service = new Topics.Service(name, partitions);
    List<NewTopic> topics =
        new TopicSettings(1L << 30, 1)
            .of(service).entrySet().stream()
                .map(it -> new NewTopic(it.getKey(), partitions, (short) 1).configs(it.getValue()))
                .toList();
    try (Admin admin = kafka().admin()) {
      Waiting.get(admin.createTopics(topics).all(), Duration.ofMinutes(1), "the topics");
    }
    return service;
  }

  private record Running(KafkaRaftServer server, Path folder, Kafka kafka)
      implements AutoCloseable {
    @Override
    public void close() throws IOException {
      server.shutdown();
      server.awaitShutdown();
      Utils.delete(folder.toFile());
    }
  }

  private static Running start() {
    try {
      Path folder = Files.createTempDirectory("hapax-broker");
      String logs = folder.resolve("kafka").toString();
      new Formatter()
          .setPrintStream(new PrintStream(OutputStream.nullOutputStream()))
          .setSupportedFeatures(Feature.PRODUCTION_FEATURES)
          .setReleaseVersion(MetadataVersion.latestProduction())
          .setNodeId(1)
          .setClusterId(Uuid.randomUuid().toString())
          .setControllerListenerName("CONTROLLER")
          .setMetadataLogDirectory(logs)
          .addDirectory(logs)
          .run();
      var settings = new Properties();
      try (var file = SharedBroker.class.getResourceAsStream("/test-broker.properties")) {
        settings.load(file);
      }
      String broker;
      String controller;
      try (var first = new ServerSocket(0, 1, InetAddress.ofLiteral("127.0.0.1"));
          var second = new ServerSocket(0, 1, first.getInetAddress())) {
        broker = "127.0.0.1:" + first.getLocalPort();
        controller = "127.0.0.1:" + second.getLocalPort();
      }
      settings.put("log.dirs", logs);
      settings.put("listeners", "PLAINTEXT://" + broker + ",CONTROLLER://" + controller);
      settings.put("controller.quorum.voters", "1@" + controller);
      var server =
          new KafkaRaftServer(
              new KafkaConfig(settings, false), org.apache.kafka.common.utils.Time.SYSTEM);
      server.startup();
      return new Running(server, folder, new Kafka(Map.of("bootstrap.servers", broker), 1));
    } catch (Exception e) {
      throw new AssertionError("the broker did not start", e);
    }
  }
}
