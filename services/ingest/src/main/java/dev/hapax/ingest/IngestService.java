package dev.hapax.ingest;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.ingest.admin.Accounts;
import dev.hapax.ingest.cluster.Cluster;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.net.InetSocketAddress;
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
      ByteString adminTokenHash,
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

  public Accounts accounts() {
    return context.getBean(Accounts.class);
  }

  @Override
  public void close() {
    context.close();
  }
}
