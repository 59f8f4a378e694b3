package dev.hapax.standalone;

import dev.hapax.attestation.collateral.CollateralService;
import dev.hapax.dedup.shard.ShardMachine;
import dev.hapax.enclave.privacy.HotChunks;
import dev.hapax.ingest.status.StatusRoutes;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Privacies;
import dev.hapax.protocol.Refusal;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code hapax serve}. */
@Command(
    name = "serve",
    description = "Runs every service and a Kafka broker in one process.",
    sortOptions = false)
final class ServeCommand implements Callable<Integer> {
  @Option(
      names = "--data",
      paramLabel = "DIR",
      description = "Where everything is kept (default: ${DEFAULT-VALUE}).")
  private Path data = Path.of("data");

  @Option(
      names = "--host",
      paramLabel = "ADDRESS",
      description = "The address to listen on (default: ${DEFAULT-VALUE}).")
  private String host = "127.0.0.1";

  @Option(
      names = "--port",
      paramLabel = "N",
      description = "The REST port; 0 picks one (default: ${DEFAULT-VALUE}).")
  private int port = 8080;

  @Option(
      names = "--s3-port",
      paramLabel = "N",
      description = "The S3 port; 0 picks one (default: ${DEFAULT-VALUE}).")
  private int s3Port = 9000;

  @Option(
      names = "--s3-domain",
      paramLabel = "NAME",
      description =
          "S3 takes the host BUCKET.NAME for that bucket; may be repeated (always: localhost).")
  private List<String> s3Domains = new ArrayList<>();

  @Option(
      names = "--shards",
      paramLabel = "N",
      description = "1 to 256, fixed at the first start (default: 4).")
  private @Nullable Integer shards;

  @Option(
      names = "--top-k",
      paramLabel = "N",
      description =
          "How many frequent chunks the enclave answers by itself; 0 for none (default: ${DEFAULT-VALUE}).")
  private int topK = 512 * 1024;

  @Option(
      names = "--table-memory",
      paramLabel = "SIZE",
      description =
          "The enclave's memory for top-k, marks and the policies' counters, up to 512M (default: ${DEFAULT-VALUE}).")
  private String tableMemory = (Limits.DEFAULT_TABLE_BYTES >> 20) + "M";

  @Option(
      names = "--direct-containers",
      description = "Let ingest write large uploads' containers itself, instead of through Kafka.")
  private boolean directContainers;

  @Option(
      names = "--enclave",
      paramLabel = "MODE",
      description =
          "simulated, process, gramine-direct or gramine-sgx (default: ${DEFAULT-VALUE}).")
  private String enclave = "simulated";

  @Option(
      names = "--enclave-image",
      paramLabel = "PATH",
      description = "A folder from bin/enclave, or for process a jar (default: this build's).")
  private @Nullable Path image;

  @Option(
      names = "--previous-enclave",
      paramLabel = "PATH",
      description =
          "After an upgrade: the last image, which hands the root key to an approved one.")
  private @Nullable Path previousImage;

  @Option(
      names = "--pccs",
      paramLabel = "URL",
      description = "Where SGX collateral comes from (default: Intel's service).")
  private @Nullable URI pccs;

  @Option(
      names = "--manual-init",
      description =
          "On an empty store, wait for `hapax admin init`, so that this machine never sees the shares.")
  private boolean manualInit;

  @Option(
      names = "--recover",
      description = "If the root key does not unseal, wait for `hapax admin recover`.")
  private boolean recover;

  @Option(
      names = "--restore",
      description = "With nothing left but the blob store, wait for `hapax admin restore`.")
  private boolean restore;

  @picocli.CommandLine.Mixin private UpkeepFlags upkeep = new UpkeepFlags();

  @Override
  public Integer call() throws InterruptedException {
    try {
      ServerOptions options = options();
      DataFolder folder = DataFolder.lock(data);
      options.requireFreePorts();
      Logs.writeTo(folder.logs());
      var server = new Standalone(options, folder);
      Runtime.getRuntime().addShutdownHook(new Thread(server::close, "shutdown"));
      server.start(System.out::println);
      greet(server, folder);
    } catch (Refusal refusal) {
      System.err.println("hapax: " + refusal.getMessage());
      return 1;
    } catch (IOException e) {
      System.err.println("hapax: cannot use " + data + ": " + e);
      return 1;
    }
    Thread.currentThread().join();
    return 0;
  }

  private ServerOptions options() {
    EnclaveMode mode = EnclaveMode.named(enclave);
    Refusal.require(
        mode != EnclaveMode.SIMULATED || (image == null && previousImage == null),
        "a simulated enclave has no image to choose");
    Path chosen =
        Optional.ofNullable(image)
            .orElseGet(() ->
                mode.isGramine()
                    ? Path.of(System.getenv().getOrDefault("HAPAX_ENCLAVE_IMAGE", "enclave-image"))
                    : Enclaves.ownJar());
    mode.requireAvailable(chosen);
    Optional.ofNullable(previousImage).ifPresent(mode::requireAvailable);
    Refusal.require(
        shards == null || (shards >= 1 && shards <= Limits.SLOTS),
        "--shards must be from 1 to 256");

    Refusal.require(port == 0 || port != s3Port, "--port and --s3-port must differ");
    Refusal.require(
        s3Domains.stream().allMatch(it -> it.matches("[A-Za-z0-9-]+(\\.[A-Za-z0-9-]+)*")),
        "--s3-domain must be a host name, without scheme or port");
    return new ServerOptions(
        address(port, "--port"),
        address(s3Port, "--s3-port"),
        Stream.concat(s3Domains.stream(), Stream.of("localhost")).toList(),
        shards == null ? OptionalInt.empty() : OptionalInt.of(shards),
        shardSizes(),
        directContainers,
        mode,
        chosen,
        Optional.ofNullable(previousImage),
        pccs == null ? CollateralService.INTEL.baseUrl() : pccs,
        manualInit,
        recover || restore,
        restore,
        upkeep.settings(),
        upkeep.reserve());
  }

  private ShardMachine.Sizes shardSizes() {
    Refusal.require(
        topK >= 0 && topK <= Limits.MAX_TOP_K, "--top-k must be from 0 to " + Limits.MAX_TOP_K);
    long budget = Quantities.size(tableMemory, "--table-memory");

    long fixed = HotChunks.bytesFor(topK) + (long) upkeep.surveySlots() * Limits.SURVEY_SLOT_BYTES;
    Refusal.require(
        fixed + Privacies.MAX_COUNTER_BYTES <= budget && budget <= Limits.MAX_TABLE_BYTES,
        "--table-memory must be from %dM to 512M; it holds --top-k, --gc-memory and any zone's counters"
            .formatted(Math.ceilDiv(fixed + Privacies.MAX_COUNTER_BYTES, 1 << 20)));
    return new ShardMachine.Sizes(topK, upkeep.surveySlots(), budget, Limits.RETAG_BATCH);
  }

  private InetSocketAddress address(int number, String flag) {
    Refusal.require(number >= 0 && number <= 65535, flag + " must be from 0 to 65535");
    var address = new InetSocketAddress(host, number);
    Refusal.require(!address.isUnresolved(), "--host " + host + " is not a known address");
    return address;
  }

  private static void greet(Standalone server, DataFolder folder) {
    String tenantEnv = "'" + folder.tenantEnv().toString().replace("'", "'\\''") + "'";
    if (server.isSimulated()) {
      System.out.println(StatusRoutes.SIMULATED_WARNING);
    }
    if (Files.exists(folder.recovery())) {
      System.out.println(
          "Back up "
              + folder.recovery()
              + " and move it off this machine: its shares recover the root key.");
    }
    System.out.printf(
        """
        Hapax is ready at %s. S3 is at %s. Try:

          . %s
          curl -X PUT -H "Authorization: Bearer $HAPAX_TOKEN" "$HAPAX_URL/v1/buckets/demo"
          echo hello | curl -T - -H "Authorization: Bearer $HAPAX_TOKEN" "$HAPAX_URL/v1/buckets/demo/objects/hello.txt"
        """,
        server.url(), server.s3Url(), tenantEnv);
  }
}
