package dev.hapax.standalone.cluster;

import com.google.protobuf.ByteString;
import dev.hapax.host.log.Logs;
import dev.hapax.protocol.Bytes;
import dev.hapax.standalone.kafka.KafkaNode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.server.ServerSocketFactory;

/**
 * One of a local cluster's three Kafka nodes, each both broker and controller, with TLS and SASL.
 */
public final class BrokerProgram {
  static final int NODES = 3;
  static final String USER = "hapax";
  static final String MECHANISM = "SCRAM-SHA-512";

  private BrokerProgram() {}

  /** The arguments are the cluster's folder and the node's number. */
  public static void main(String[] arguments) throws Exception {
    Logs.toStandardOutput("warn", "text", Map.of());
    var folder = new ClusterFolder(Path.of(arguments[0]));
    int node = Integer.parseInt(arguments[1]);
    Path data = folder.root().resolve(name(node));
    if (!KafkaNode.isFormatted(data)) {
      format(folder, node, data);
    }
    var server = KafkaNode.of(settings(folder, node, data), ServerSocketFactory.INSTANCE);
    Runtime.getRuntime().addShutdownHook(new Thread(server::close));
    server.controller().startup();
    server.broker().startup();
    server.broker().awaitShutdown();
  }

  static String name(int node) {
    return "broker-" + node;
  }

  static String controller(int node) {
    return "controller-" + node;
  }

  private static void format(ClusterFolder folder, int node, Path data) throws Exception {
    ByteBuffer id =
        Bytes.sha256(ByteString.copyFromUtf8(folder.secret("kafka-cluster")))
            .asReadOnlyByteBuffer();
    KafkaNode.formatter(node, new Uuid(id.getLong(), id.getLong()), data)
        .setScramArguments(
            List.of(
                "%s=[name=%s,password=%s]"
                    .formatted(MECHANISM, USER, folder.secret("kafka-password"))))
        .run();
  }

  private static Properties settings(ClusterFolder folder, int node, Path data) throws IOException {
    Properties settings = KafkaNode.settings("/cluster-broker.properties", node, data);
    settings.put(
        "listeners",
        "BROKER://"
            + folder.address(name(node))
            + ",CONTROLLER://"
            + folder.address(controller(node)));
    settings.put(
        "controller.quorum.voters",
        IntStream.rangeClosed(1, NODES)
            .mapToObj(it -> it + "@" + folder.address(controller(it)))
            .collect(Collectors.joining(",")));
    settings.put("ssl.keystore.location", folder.tls().resolve("both.pem").toString());
    settings.put("ssl.truststore.location", folder.authority().toString());
    String login =
        "required username=\"%s\" password=\"%s\"".formatted(USER, folder.secret("kafka-password"));
    settings.put(
        "listener.name.broker.scram-sha-512.sasl.jaas.config",
        "org.apache.kafka.common.security.scram.ScramLoginModule " + login + ";");
    settings.put(
        "listener.name.controller.plain.sasl.jaas.config",
        "org.apache.kafka.common.security.plain.PlainLoginModule %s user_%s=\"%s\";"
            .formatted(login, USER, folder.secret("kafka-password")));
    return settings;
  }
}
