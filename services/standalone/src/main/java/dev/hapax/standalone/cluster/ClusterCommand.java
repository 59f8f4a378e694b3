package dev.hapax.standalone.cluster;

import dev.hapax.host.log.Logs;
import dev.hapax.ingest.front.rest.node.StatusRoutes;
import dev.hapax.messaging.Waiting;
import dev.hapax.protocol.Refusal;
import dev.hapax.standalone.files.EnvFiles;
import dev.hapax.standalone.files.RecoveryFiles;
import dev.hapax.standalone.files.RecoveryFlags;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code hapax cluster}. */
@Command(
    name = "cluster",
    description =
        "Runs a cluster on this machine: three brokers, SeaweedFS, and two of each service.",
    sortOptions = false)
public final class ClusterCommand implements Callable<Integer> {
  @Option(
      names = "--data",
      paramLabel = "DIR",
      description = "Where everything is kept (default: ${DEFAULT-VALUE}).")
  private Path data = Path.of("cluster-data");

  @Option(
      names = "--seaweedfs",
      paramLabel = "PROGRAM",
      description = "SeaweedFS's weed (default: the one that the launcher found or installed).")
  private @Nullable Path seaweedFs;

  @Mixin private RecoveryFlags recovery = new RecoveryFlags();

  @Override
  public Integer call() {
    try {
      Logs.toStandardOutput("warn", "text", Map.of());
      RecoveryFiles shares = recovery.filesFor(data);
      var folder = new ClusterFolder(data);
      try (FileChannel lock =
          FileChannel.open(
              folder.root().resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
        Refusal.require(
            lock.tryLock() != null, "another cluster is already using " + folder.root());
        run(
            new LocalCluster(
                folder, new LocalCluster.Options(weed(), _ -> jvmFlags(), _ -> Map.of())),
            shares);
      }
    } catch (Refusal refusal) {
      System.err.println("hapax: " + refusal.getMessage());
    } catch (IOException | UncheckedIOException e) {
      System.err.println("hapax: cannot use " + data + ": " + e);
    }
    return 1;
  }

  private Path weed() {
    return seaweedFs != null
        ? seaweedFs
        : Path.of(System.getenv().getOrDefault("HAPAX_SEAWEEDFS", "weed"));
  }

  /** Runs the cluster, and restarts any process that ends, as an orchestrator would. */
  private static void run(LocalCluster cluster, RecoveryFiles shares) throws IOException {
    var stopping = new AtomicBoolean();
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(() -> {
              synchronized (stopping) {
                stopping.set(true);
              }
              cluster.stop();
            }));
    System.out.println(
        "Starting "
            + cluster.members().size()
            + " processes. Their logs are in "
            + cluster.folder().root().resolve("logs")
            + ".");
    cluster.start();
    ClusterSetup.prepare(cluster, shares, System.out::println);
    cluster.members().forEach(it -> System.out.printf("  %-10s pid %d%n", it.name(), it.pid()));
    System.out.println(StatusRoutes.SIMULATED_WARNING);
    System.out.printf(
        "The cluster is ready at %s. S3 is at %s. Try:%n  set -a; . %s; set +a%n  bin/hapax key new my.key && bin/hapax mb demo%n",
        both(cluster.urls()),
        both(cluster.s3Urls()),
        EnvFiles.quoted(cluster.folder().root().resolve("tenant.env")));
    while (true) {
      Waiting.pause(Duration.ofSeconds(5), "the cluster");
      synchronized (stopping) {
        cluster.members().stream()
            .filter(it -> !stopping.get() && !it.isAlive())
            .forEach(it ->
                System.out.println(
                    it.name() + " had ended, and starts again as pid " + it.start().pid()));
      }
    }
  }

  /** Returns this JVM's own flags, so that HAPAX_JAVA_OPTS reaches every process. */
  private static List<String> jvmFlags() {
    return Stream.concat(
            ManagementFactory.getRuntimeMXBean().getInputArguments().stream(),
            Stream.of("-cp", System.getProperty("java.class.path")))
        .toList();
  }

  private static String both(List<URI> urls) {
    return urls.stream().map(URI::toString).collect(Collectors.joining(" and "));
  }
}
