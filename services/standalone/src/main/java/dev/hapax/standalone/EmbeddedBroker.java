package dev.hapax.standalone;

import static java.util.Objects.requireNonNull;

import dev.hapax.messaging.Kafka;
import dev.hapax.protocol.Bytes;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.Feature;
import org.apache.kafka.server.common.MetadataVersion;

/** A real one-node KRaft broker on loopback, behind a password that only this process knows. */
final class EmbeddedBroker implements AutoCloseable {
  private static final int NODE = 1;
  private static final String LOGIN_MODULE =
      "org.apache.kafka.common.security.plain.PlainLoginModule";

  private final KafkaRaftServer server;
  private final Kafka clients;

  /** Returns when the broker serves. The folder must have been formatted. */
  EmbeddedBroker(Path folder) throws IOException {
    String password = Bytes.hex(Bytes.random(24));
    String login =
        "%s required username=\"hapax\" password=\"%s\" user_hapax=\"%s\";"
            .formatted(LOGIN_MODULE, password, password);
    String broker;
    String controller;
    try (var one = freePort();
        var two = freePort()) {
      broker = "127.0.0.1:" + one.getLocalPort();
      controller = "127.0.0.1:" + two.getLocalPort();
    }
    Properties settings = new Properties();
    try (InputStream file = requireNonNull(getClass().getResourceAsStream("/broker.properties"))) {
      settings.load(file);
    }
    settings.put("node.id", Integer.toString(NODE));
    settings.put("log.dirs", folder.toString());
    settings.put("listeners", "BROKER://" + broker + ",CONTROLLER://" + controller);
    settings.put("controller.quorum.voters", NODE + "@" + controller);
    settings.put("listener.name.broker.plain.sasl.jaas.config", login);
    settings.put("listener.name.controller.plain.sasl.jaas.config", login);
    server = new KafkaRaftServer(new KafkaConfig(settings, false), Time.SYSTEM);
    server.startup();
    clients =
        new Kafka(
            Map.of(
                "bootstrap.servers",
                broker,
                "security.protocol",
                "SASL_PLAINTEXT",
                "sasl.mechanism",
                "PLAIN",
                "sasl.jaas.config",
                login),
            1);
  }

  static boolean isFormatted(Path folder) {
    return Files.exists(folder.resolve("meta.properties"));
  }

  static void format(Path folder) throws IOException {
    try {
      new Formatter()
          .setPrintStream(new PrintStream(OutputStream.nullOutputStream()))
          .setSupportedFeatures(Feature.PRODUCTION_FEATURES)
          .setReleaseVersion(MetadataVersion.latestProduction())
          .setNodeId(NODE)
          .setClusterId(Uuid.randomUuid().toString())
          .setControllerListenerName("CONTROLLER")
          .setMetadataLogDirectory(folder.toString())
          .addDirectory(folder.toString())
          .run();
    } catch (Exception e) {
      throw new IOException("could not format " + folder, e);
    }
  }

  Kafka clients() {
    return clients;
  }

  private static ServerSocket freePort() throws IOException {
    return new ServerSocket(0, 1, InetAddress.ofLiteral("127.0.0.1"));
  }

  @Override
  public void close() {
    server.shutdown();
    server.awaitShutdown();
  }
}
