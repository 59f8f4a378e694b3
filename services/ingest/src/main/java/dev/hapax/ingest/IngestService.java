package dev.hapax.ingest;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.cluster.Cluster;
import dev.hapax.cluster.ClusterClock;
import dev.hapax.cluster.upkeep.Upkeep;
import dev.hapax.cluster.upkeep.UpkeepSettings;
import dev.hapax.host.Components;
import dev.hapax.ingest.front.common.Admission;
import dev.hapax.ingest.front.common.Requests;
import dev.hapax.ingest.operations.access.Accounts;
import dev.hapax.ingest.operations.access.OidcTokens;
import dev.hapax.ingest.operations.limits.TransferLimits;
import dev.hapax.messaging.Waiting;
import dev.hapax.protocol.Refusal;
import dev.hapax.s3.S3Server;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.BooleanSupplier;
import javax.net.ssl.KeyManager;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.web.server.context.WebServerApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;

/** An ingest node. It keeps nothing between requests, so any node can serve any of them. */
public final class IngestService implements AutoCloseable {
  private static final Duration REPORT_EVERY = Duration.ofSeconds(15);

  private static final Duration LAST_REPORT_TIMEOUT = Duration.ofSeconds(5);
  private static final Logger LOG = LoggerFactory.getLogger(IngestService.class);

  /** The checked {@link IngestFlags}. */
  public record Settings(
      InetSocketAddress rest,
      InetSocketAddress s3,
      Optional<KeyManager> tls,
      List<String> s3Domains,
      Optional<OidcTokens.Provider> oidc,
      boolean auditsAll,
      OptionalInt directBytes,
      UpkeepSettings upkeep) {
    /** Checks the ports at once, so that a conflict does not wait for the slow start. */
    public void requireFreePorts() {
      requireFree(rest, "--port");
      requireFree(s3, "--s3-port");
    }

    /** Returns the URL at which a client on this machine reaches the port. */
    public String url(int port) {
      String name = rest.getAddress().isAnyLocalAddress() ? "127.0.0.1" : rest.getHostString();
      return (tls.isPresent() ? "https://" : "http://")
          + (name.contains(":") ? "[" + name + "]" : name)
          + ":"
          + port;
    }

    private static void requireFree(InetSocketAddress address, String flag) {
      try (var probe = new ServerSocket()) {
        probe.bind(address);
      } catch (IOException e) {
        throw Refusal.invalid(
            "cannot listen on port %d of %s (%s); choose another with %s"
                .formatted(address.getPort(), address.getHostString(), e.getMessage(), flag));
      }
    }
  }

  /**
   * What the surrounding process gives the node.
   *
   * @param isAlone whether the whole cluster stops with this node
   */
  public record Host(ByteString adminTokenHash, BooleanSupplier ready, boolean isAlone) {}

  private final Host host;
  private final Cluster cluster;
  private final Upkeep upkeep;
  private final Components reports = new Components();

  private final ConfigurableApplicationContext context;

  public IngestService(
      Settings settings, Host host, Cluster cluster, Upkeep.Factory upkeepFactory) {
    this.host = host;
    this.cluster = cluster;
    var limits = new TransferLimits(Runtime.getRuntime().maxMemory());
    upkeep = upkeepFactory.create(cluster, settings.upkeep(), limits::isBusy);
    context =
        new SpringApplicationBuilder(IngestBeans.class)
            .web(WebApplicationType.REACTIVE)
            .bannerMode(Banner.Mode.OFF)
            .logStartupInfo(false)
            .registerShutdownHook(false)
            // Spring must not read an application.properties from the working directory.
            .properties("spring.config.location=optional:classpath:/hapax-ingest.properties")
            .initializers(starting -> {
              starting.getBeanFactory().registerSingleton("settings", settings);
              starting.getBeanFactory().registerSingleton("host", host);
              starting.getBeanFactory().registerSingleton("cluster", cluster);
              starting.getBeanFactory().registerSingleton("metrics", cluster.metrics());
              starting.getBeanFactory().registerSingleton("limits", limits);
              starting.getBeanFactory().registerSingleton("upkeep", upkeep);
            })
            .run();
  }

  public int port() {
    return requireNonNull(((WebServerApplicationContext) context).getWebServer()).getPort();
  }

  public int s3Port() {
    return context.getBean(S3Server.class).port();
  }

  public Accounts accounts() {
    return context.getBean(Accounts.class);
  }

  public Upkeep upkeep() {
    return upkeep;
  }

  /** Starts the periodic work. The cluster must already be serving. */
  public void startSchedule() {
    ClusterClock clock = cluster.catalog().clock();
    repeat(ClusterClock.TICK_EVERY, clock::tick, "The cluster's clock could not be moved on");
    upkeep.startSchedule();
    reports.repeat(REPORT_EVERY, context.getBean(Admission.class)::report);
    repeat(
        REPORT_EVERY,
        new ClusterGauges(cluster)::refresh,
        "The cluster's figures could not be read");
  }

  private void repeat(Duration pause, Runnable step, String ifRefused) {
    reports.repeat(
        pause,
        () -> {
          try {
            step.run();
          } catch (Refusal refusal) {
            LOG.info("{}: {}", ifRefused, refusal.getMessage());
          }
        });
  }

  /** See {@link Requests#drain}. */
  public void drain(Duration delay, Duration limit) {
    context.getBean(Requests.class).drain(delay, limit);
  }

  /** The ports close first, so that the last checkpoint has every write that was acknowledged. */
  @Override
  public void close() {

    Admission admission = context.getBean(Admission.class);
    reports.close();
    context.close();
    // The catalog may have stopped first.
    Waiting.join(Thread.ofVirtual().start(admission::report), LAST_REPORT_TIMEOUT);
    upkeep.stop(host.isAlone());
  }
}
