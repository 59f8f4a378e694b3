package dev.hapax.host;

import dev.hapax.messaging.Kafka;
import dev.hapax.messaging.TopicCheck;
import dev.hapax.messaging.TopicSettings;
import dev.hapax.messaging.Topics;
import dev.hapax.protocol.Refusal;
import dev.hapax.tls.Pem;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that say how to reach Kafka, and the checks of its topics and security. */
public final class KafkaFlags {
  private static final List<String> PROTOCOLS =
      List.of("SASL_SSL", "SSL", "SASL_PLAINTEXT", "PLAINTEXT");
  private static final List<String> MECHANISMS = List.of("SCRAM-SHA-512", "SCRAM-SHA-256", "PLAIN");

  /** Only these settings may be overridden. Others, such as acks, could make Kafka unsafe. */
  private static final Pattern CONNECTION_SETTING =
      Pattern.compile(
          "(ssl|sasl|security|socket|reconnect|connections)\\..*|client\\.(rack|dns\\.lookup)|request\\.timeout\\.ms");

  /**
   * With Kafka's default of 30 s, a frozen broker would stall everything. One transaction can wait
   * for it in three roles in turn (leader, and both coordinators), and must end within 10 s.
   */
  private static final Map<String, Object> TIMEOUTS =
      Map.of(
          "request.timeout.ms",
          "3000",
          "socket.connection.setup.timeout.ms",
          "2000",
          "socket.connection.setup.timeout.max.ms",
          "3000",
          // Kafka Streams' admin client looks for a partition's new leader only after a call fails.
          "admin.default.api.timeout.ms",
          "5000",
          // That client makes calls during a rebalance, which other members abandon after 3 s.
          "admin.request.timeout.ms",
          "2000");

  @Option(
      names = "--kafka",
      required = true,
      paramLabel = "HOST:PORT[,...]",
      description = "The bootstrap servers.")
  private String servers = "";

  @Option(
      names = "--kafka-security",
      paramLabel = "PROTOCOL",
      description = "SASL_SSL, SSL, SASL_PLAINTEXT or PLAINTEXT.")
  private String protocol = "SASL_SSL";

  @Option(
      names = "--kafka-ca",
      paramLabel = "FILE",
      description = "The brokers' certificate authorities, in PEM.")
  private @Nullable Path authorities;

  @Option(
      names = "--kafka-mechanism",
      paramLabel = "NAME",
      description = "SCRAM-SHA-512, SCRAM-SHA-256 or PLAIN.")
  private String mechanism = "SCRAM-SHA-512";

  @Option(names = "--kafka-user", paramLabel = "NAME", description = "For SASL.")
  private @Nullable String user;

  @Option(names = "--kafka-password-file", paramLabel = "FILE", description = "For SASL.")
  private @Nullable Path password;

  @Option(
      names = "--kafka-config",
      paramLabel = "FILE",
      description = "More ssl.*, sasl.* and connection properties.")
  private @Nullable Path more;

  @Option(
      names = "--kafka-allow-unsafe",
      description =
          "For a trial: accept fewer than three replicas, no syncs, and a Kafka that lets anyone in.")
  private boolean allowUnsafe;

  /** The replica count applies to the topics that this program makes. */
  public Kafka clients(int replicas) {
    Refusal.require(PROTOCOLS.contains(protocol), "--kafka-security must be one of " + PROTOCOLS);
    Map<String, Object> settings = new HashMap<>(TIMEOUTS);
    settings.put("bootstrap.servers", servers);
    settings.put("security.protocol", protocol);
    if (authorities != null) {
      var _ = Pem.trusting(authorities);
      settings.put("ssl.truststore.type", "PEM");
      settings.put("ssl.truststore.location", authorities.toString());
    }
    if (user != null && password != null) {
      Refusal.require(
          MECHANISMS.contains(mechanism), "--kafka-mechanism must be one of " + MECHANISMS);
      settings.put("sasl.mechanism", mechanism);
      settings.put(
          "sasl.jaas.config",
          "org.apache.kafka.common.security.%s required username=%s password=%s;"
              .formatted(
                  mechanism.equals("PLAIN") ? "plain.PlainLoginModule" : "scram.ScramLoginModule",
                  quoted(user),
                  quoted(SecretFile.read(password, "--kafka-password-file"))));
    }
    if (more != null) {
      settings.putAll(read(more));
    }
    requireLogin(settings);
    return new Kafka(settings, replicas);
  }

  /** Waits for the topics that ingest makes. Dedup and the catalog call this. */
  public Topics awaitTopics(Kafka kafka) {
    return checked(
        kafka,
        admin -> {
          Topics topics =
              Topics.existing(admin)
                  .orElseThrow(() -> Refusal.unavailable("ingest has not made the topics yet"));
          // In an upgrade, this program may start before any ingest node has updated the topics.
          new TopicSettings(TopicSettings.UNKNOWN_DISK, kafka.replicas()).update(admin, topics);
          return topics;
        });
  }

  public Topics establishTopics(Kafka kafka, IntSupplier shards, int catalogPartitions) {
    Refusal.require(
        kafka.replicas() >= (allowUnsafe ? 1 : 3),
        "--kafka-replicas must be 3 or more; a trial may add --kafka-allow-unsafe");
    return checked(
        kafka,
        admin ->
            Topics.createOrUpdate(
                admin, shards, catalogPartitions, kafka.replicas(), TopicSettings.UNKNOWN_DISK));
  }

  private Topics checked(Kafka kafka, Function<Admin, Topics> find) {
    return Program.retryWhileUnavailable(
        "Kafka",
        () -> {
          try (Admin admin = kafka.admin()) {
            Topics topics = find.apply(admin);
            TopicCheck.require(admin, topics, allowUnsafe);
            return topics;
          } catch (Refusal | KafkaException e) {
            throw explained(e);
          }
        });
  }

  /** Decides whether a failure is worth a retry. A wrong password or a missing right is not. */
  private static Refusal explained(RuntimeException failure) {
    Throwable root = failure;
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof AuthenticationException || cause instanceof AuthorizationException) {
        return Refusal.invalid(
            "Kafka refused this program, or its certificate is not trusted: " + cause.getMessage());
      }
      root = cause;
    }
    if (failure instanceof Refusal refusal) {
      return refusal;
    }
    // A broker's host name may not resolve yet.
    String why = String.valueOf(root.getMessage());
    return why.contains("resolvable")
        ? Refusal.unavailable(why)
        : Refusal.invalid("Kafka's settings are wrong: " + why);
  }

  private void requireLogin(Map<String, Object> settings) {
    String chosen = String.valueOf(settings.get("security.protocol"));
    Refusal.require(
        !chosen.startsWith("SASL") || settings.containsKey("sasl.jaas.config"),
        chosen + " needs --kafka-user and --kafka-password-file");
    boolean hasLogin =
        chosen.startsWith("SASL")
            || (chosen.equals("SSL")
                && settings.keySet().stream().anyMatch(it -> it.startsWith("ssl.keystore.")));
    Refusal.require(
        hasLogin || allowUnsafe,
        "whoever reaches a Kafka without a login can delete every object; use SASL or a client certificate, or for a trial --kafka-allow-unsafe");
  }

  private static Map<String, Object> read(Path file) {
    var properties = new Properties();
    try {
      properties.load(new StringReader(Files.readString(file).replace("\uFEFF", "")));
    } catch (IOException | IllegalArgumentException e) {
      throw Refusal.invalid(
          "--kafka-config " + file + " cannot be read: " + e.getClass().getSimpleName());
    }
    Map<String, Object> settings = new HashMap<>();
    for (String name : properties.stringPropertyNames()) {
      Refusal.require(
          CONNECTION_SETTING.matcher(name).matches(),
          "--kafka-config may set only security and connection properties, not " + name);
      settings.put(name, properties.getProperty(name).strip());
    }
    return settings;
  }

  private static String quoted(String text) {
    return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }
}
