package dev.hapax.standalone.kafka;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import kafka.server.BrokerServer;
import kafka.server.ControllerServer;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.server.SharedServer;
import kafka.server.StandardFaultHandlerFactory;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.KRaftMetadataCache;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.raft.QuorumConfig;
import org.apache.kafka.server.ServerSocketFactory;
import org.apache.kafka.server.common.Feature;
import org.apache.kafka.server.common.MetadataVersion;
import org.slf4j.LoggerFactory;

/** The controller and the broker of one KRaft node. The controller must be started first. */
public record KafkaNode(ControllerServer controller, BrokerServer broker) implements AutoCloseable {
  /** The node's folder must have been formatted. */
  public static KafkaNode of(Properties settings, ServerSocketFactory sockets) {
    var config = new KafkaConfig(settings, false);
    var stored =
        KafkaRaftServer.initializeLogDirs(
            config, LoggerFactory.getLogger(KafkaRaftServer.class), "");
    var shared =
        new SharedServer(
            config,
            stored._1(),
            Time.SYSTEM,
            new Metrics(),
            CompletableFuture.completedFuture(
                QuorumConfig.parseVoterConnections(config.quorumConfig().voters())),
            List.of(),
            new StandardFaultHandlerFactory(),
            sockets);
    var broker =
        new BrokerServer(shared) {
          // The broker's events would otherwise count as Hapax's own, and go to the terminal.
          @Override
          public String loggerName() {
            return BrokerServer.class.getName();
          }

          // The broker makes its cache as it starts, and sets it through this Scala setter.
          @Override
          public void metadataCache_$eq(KRaftMetadataCache own) {
            super.metadataCache_$eq(
                new LeaderlessAwareCache(
                    config.nodeId(), () -> raftManager().client().kraftVersion()));
          }
        };
    return new KafkaNode(
        new ControllerServer(shared, KafkaRaftServer.configSchema(), stored._2()), broker);
  }

  public static Properties settings(String resource, int node, Path folder) throws IOException {
    var settings = new Properties();
    try (InputStream file = requireNonNull(KafkaNode.class.getResourceAsStream(resource))) {
      settings.load(file);
    }
    settings.put("node.id", Integer.toString(node));
    settings.put("log.dirs", folder.toString());
    return settings;
  }

  public static boolean isFormatted(Path folder) {
    return Files.exists(folder.resolve("meta.properties"));
  }

  public static Formatter formatter(int node, Uuid cluster, Path folder) {
    return new Formatter()
        .setPrintStream(new PrintStream(OutputStream.nullOutputStream()))
        .setSupportedFeatures(Feature.PRODUCTION_FEATURES)
        .setReleaseVersion(MetadataVersion.latestProduction())
        .setNodeId(node)
        .setClusterId(cluster.toString())
        .setControllerListenerName("CONTROLLER")
        .setMetadataLogDirectory(folder.toString())
        .addDirectory(folder.toString());
  }

  @Override
  public void close() {
    broker.shutdown();
    controller.shutdown();
  }
}
