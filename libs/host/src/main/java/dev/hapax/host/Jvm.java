package dev.hapax.host;

import dev.hapax.protocol.Refusal;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.net.InetSocketAddress;
import java.security.Security;

/** The setup that every server process shares. */
public final class Jvm {
  private Jvm() {}

  /** This must run before any thread starts. */
  public static void prepare() {
    // Virtual threads here compress and sync files, which holds their carriers. With only one
    // carrier for each core, short requests would queue behind them.
    int carriers = Math.max(16, 2 * Runtime.getRuntime().availableProcessors());
    System.getProperties()
        .putIfAbsent("jdk.virtualThreadScheduler.parallelism", Integer.toString(carriers));
    // DNS answers are cached only briefly, since a replaced pod has another address.
    Security.setProperty("networkaddress.cache.ttl", "2");
    Security.setProperty("networkaddress.cache.negative.ttl", "1");
  }

  public static PrometheusMeterRegistry newMetrics() {
    var metrics = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    new JvmMemoryMetrics().bindTo(metrics);
    new ProcessorMetrics().bindTo(metrics);
    return metrics;
  }

  public static InetSocketAddress address(String host, int port, String flag) {
    Refusal.require(port >= 0 && port <= 65535, flag + " must be from 0 to 65535");
    var address = new InetSocketAddress(host, port);
    Refusal.require(!address.isUnresolved(), "--host " + host + " is not a known address");
    return address;
  }
}
