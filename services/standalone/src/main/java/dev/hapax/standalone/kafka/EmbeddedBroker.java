package dev.hapax.standalone.kafka;

import dev.hapax.messaging.Kafka;
import dev.hapax.messaging.Waiting;
import dev.hapax.protocol.Bytes;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.BrokerIdNotRegisteredException;
import org.apache.kafka.common.message.RequestHeaderData;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.apache.kafka.controller.ControllerRequestContext;

/** A real one-node KRaft broker on loopback, behind a password that only this process knows. */
public final class EmbeddedBroker implements AutoCloseable {
  private static final int NODE = 1;
  private static final Duration TIMEOUT = Duration.ofMinutes(2);
  private static final String LOGIN_MODULE =
      "org.apache.kafka.common.security.plain.PlainLoginModule";

  private final KafkaNode node;
  private final Kafka clients;

  /** Returns when the broker serves. The folder must have been formatted. */
  public EmbeddedBroker(Path folder) throws IOException {
    String password = Bytes.hex(Bytes.random(24));
    String login =
        "%s required username=\"hapax\" password=\"%s\" user_hapax=\"%s\";"
            .formatted(LOGIN_MODULE, password, password);
    var ports = new ReservedPorts();
    InetSocketAddress voter = ports.reserveFor("CONTROLLER");
    String controller = "127.0.0.1:" + voter.getPort();
    String broker = "127.0.0.1:" + ports.reserveFor("BROKER").getPort();
    Properties settings = KafkaNode.settings("/broker.properties", NODE, folder);
    settings.put("listeners", "BROKER://" + broker + ",CONTROLLER://" + controller);
    settings.put("controller.quorum.voters", NODE + "@" + controller);
    settings.put("listener.name.broker.plain.sasl.jaas.config", login);
    settings.put("listener.name.controller.plain.sasl.jaas.config", login);
    node = KafkaNode.of(settings, ports);
    node.controller().startup();
    forgetLastRun();
    node.broker().startup();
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

  public static void format(Path folder) throws IOException {
    try {
      KafkaNode.formatter(NODE, Uuid.randomUuid(), folder).run();
    } catch (Exception e) {
      throw new IOException("could not format " + folder, e);
    }
  }

  public Kafka clients() {
    return clients;
  }

  /**
   * Unregisters the broker. With its last run's registration, it would wait for the old session to
   * expire, and act as leader until it is fenced.
   */
  private void forgetLastRun() {
    var context =
        new ControllerRequestContext(
            new RequestHeaderData(), KafkaPrincipal.ANONYMOUS, OptionalLong.empty());
    Waiting.until(node.controller().controller()::isActive, TIMEOUT, "Kafka's controller");
    var unregistered =
        node.controller()
            .controller()
            .unregisterBroker(context, NODE)
            .exceptionallyCompose(failure ->
                failure instanceof BrokerIdNotRegisteredException
                    ? CompletableFuture.completedFuture(null)
                    : CompletableFuture.failedFuture(failure));
    Waiting.get(unregistered, TIMEOUT, "Kafka's controller");
    Waiting.until(
        () ->
            !node.controller().metadataCache().currentImage().cluster().brokers().containsKey(NODE),
        TIMEOUT,
        "Kafka's metadata");
  }

  @Override
  public void close() {
    node.close();
  }
}
