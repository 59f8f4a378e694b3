package dev.hapax.ingest;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.ingest.admin.Accounts;
import dev.hapax.ingest.admin.Schedule;
import dev.hapax.ingest.admin.UpkeepSettings;
import dev.hapax.ingest.checkpoint.Restorer;
import dev.hapax.ingest.cluster.Cluster;
import dev.hapax.s3.S3Server;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.web.server.context.WebServerApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;

/** An ingest node. It keeps nothing between requests, so any node can serve any of them. */
public final class IngestService implements AutoCloseable {
  public record Settings(
      InetSocketAddress rest,
      InetSocketAddress s3,
      List<String> s3Domains,
      ByteString adminTokenHash,
      UpkeepSettings upkeep,
      BooleanSupplier ready) {}

  private final ConfigurableApplicationContext context;

  public IngestService(Settings settings, Cluster cluster, PrometheusMeterRegistry metrics) {
    context =
        new SpringApplicationBuilder(IngestBeans.class)
            .web(WebApplicationType.REACTIVE)
            .bannerMode(Banner.Mode.OFF)
            .logStartupInfo(false)
            .registerShutdownHook(false)
            // Not whatever application.properties lies in the working directory.
            .properties("spring.config.location=optional:classpath:/hapax-ingest.properties")
            .initializers(starting -> {
              starting.getBeanFactory().registerSingleton("settings", settings);
              starting.getBeanFactory().registerSingleton("cluster", cluster);
              starting.getBeanFactory().registerSingleton("metrics", metrics);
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

  public Restorer restorer() {
    return context.getBean(Restorer.class);
  }

  /** Once the cluster serves. */
  public void startSchedule() {
    context.getBean(Schedule.class).start();
  }

  /** The ports close first, so that the last checkpoint has every write that was acknowledged. */
  @Override
  public void close() {
    Schedule schedule = context.getBean(Schedule.class);
    context.close();
    schedule.stop();
  }
}
