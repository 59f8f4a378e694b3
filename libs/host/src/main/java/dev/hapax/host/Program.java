package dev.hapax.host;

import dev.hapax.host.log.Logs;
import dev.hapax.host.tls.TlsFolder;
import dev.hapax.messaging.Waiting;
import dev.hapax.messaging.rpc.HostAuth;
import dev.hapax.messaging.rpc.Peers;
import dev.hapax.messaging.rpc.RpcServer;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * One service of a cluster as a process of its own: the flags that all have, its probes, and its
 * start and stop.
 */
@Command(sortOptions = false, showDefaultValues = true)
public abstract class Program implements Callable<Integer> {
  private static final Logger LOG = LoggerFactory.getLogger(Program.class);
  private static final Pattern NODE_NAME = Pattern.compile("[A-Za-z0-9._-]{1,200}");
  private static final Pattern PEER = Pattern.compile("\\[?([A-Za-z0-9._:-]+?)]?:(\\d{1,5})");
  private static final Duration RETRY_PAUSE = Duration.ofSeconds(1);

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  @Option(
      names = "--node",
      required = true,
      paramLabel = "NAME",
      description = "Unique among the service's nodes, and the same after a restart.")
  private String node = "";

  @Option(names = "--host", paramLabel = "ADDRESS", description = "The address to listen on.")
  private String host = "127.0.0.1";

  @Option(names = "--ops-port", paramLabel = "N", description = "For probes and metrics.")
  private int opsPort;

  @Option(
      names = "--metrics-token-file",
      required = true,
      paramLabel = "FILE",
      description = "The bearer token for /metrics.")
  private Path metricsToken = Path.of("");

  @Option(
      names = "--cluster-secret-file",
      required = true,
      paramLabel = "FILE",
      description = "What the services show each other.")
  private Path clusterSecret = Path.of("");

  @Option(
      names = "--internal-tls",
      paramLabel = "DIR",
      description = "With tls.crt, tls.key and ca.crt: mutual TLS between the services.")
  private @Nullable Path internalTls;

  @Option(names = "--log-level", paramLabel = "LEVEL", description = "warn, info or debug.")
  private String logLevel = "info";

  @Option(names = "--log-format", paramLabel = "FORMAT", description = "json or text.")
  private String logFormat = "json";

  protected final Components components = new Components();
  protected final PrometheusMeterRegistry metrics = Jvm.newMetrics();

  private final String service;
  private volatile BooleanSupplier ready = () -> false;
  private volatile boolean stopping;

  protected Program(String service, int opsPort) {
    this.service = service;
    this.opsPort = opsPort;
  }

  protected static void run(Supplier<Program> program, String... arguments) {
    Jvm.prepare();
    // This applies until the flags are read, so that early log lines avoid Logback's default
    // format.
    Logs.toStandardOutput("warn", "json", Map.of());
    System.exit(new CommandLine(program.get()).execute(arguments));
  }

  /** Starts the service's components. A refusal ends the process with its message. */
  protected abstract void start() throws IOException;

  @Override
  public final Integer call() throws InterruptedException {
    try {
      Logs.toStandardOutput(logLevel, logFormat, Map.of("service", service, "node", node));
      Refusal.require(
          NODE_NAME.matcher(node).matches(), "--node has letters, digits, '.', '_' and '-'");
      Gauge.builder("hapax.ready", () -> isReady() ? 1 : 0).register(metrics);
      components.add(
          new OpsServer(
              address(opsPort, "--ops-port"),
              SecretFile.readStrong(metricsToken, "--metrics-token-file"),
              this::isReady,
              metrics));
      Runtime.getRuntime().addShutdownHook(new Thread(this::stop, "shutdown"));
      start();
      LOG.info("{} has started", service);
    } catch (Refusal | IOException e) {
      if (!stopping) {
        LOG.error(
            "{} cannot start: {}", service, e instanceof Refusal ? e.getMessage() : e.toString());
      }
      return 1;
    }
    Thread.currentThread().join();
    return 0;
  }

  /** Retries for as long as a dependency is unavailable, since a cluster starts in any order. */
  public static <T> T retryWhileUnavailable(String what, Supplier<T> attempt) {
    String logged = "";
    while (true) {
      try {
        return attempt.get();
      } catch (Refusal refusal) {
        if (refusal.reason() != Reason.UNAVAILABLE && refusal.reason() != Reason.NOT_READY) {
          throw refusal;
        }
        if (!refusal.getMessage().equals(logged)) {
          logged = refusal.getMessage();
          LOG.warn("Waiting for {}: {}", what, logged);
        }
      }
      Waiting.pause(RETRY_PAUSE, what);
    }
  }

  protected final String node() {
    return node;
  }

  protected final String host() {
    return host;
  }

  protected final void readyWhen(BooleanSupplier condition) {
    ready = condition;
  }

  protected final boolean isReady() {
    return !stopping && ready.getAsBoolean();
  }

  /** Opens the internal port. */
  protected final void serve(int port, UnaryOperator<byte[]> handler) throws IOException {
    components.add(new RpcServer(address(port, "--port"), auth(), handler));
  }

  protected final Peers peers(String name, List<String> addresses, String flag) {
    return components.add(
        new Peers(name, addresses.stream().map(it -> peer(it.strip(), flag)).toList(), auth()));
  }

  private static InetSocketAddress peer(String text, String flag) {
    Matcher address = PEER.matcher(text);
    Refusal.require(
        address.matches() && Integer.parseInt(address.group(2)) <= 65535,
        flag + " takes HOST:PORT, not " + text);
    return InetSocketAddress.createUnresolved(address.group(1), Integer.parseInt(address.group(2)));
  }

  private HostAuth auth() {
    return new HostAuth(
        Bytes.sha256(SecretFile.readStrong(clusterSecret, "--cluster-secret-file")),
        Optional.ofNullable(internalTls).map(TlsFolder::mutual));
  }

  private InetSocketAddress address(int port, String flag) {
    return Jvm.address(host, port, flag);
  }

  private void stop() {
    stopping = true;
    components.close();
  }
}
