package dev.hapax.standalone;

import dev.hapax.blobstore.BlobStore;
import dev.hapax.blobstore.FileBlobStore;
import dev.hapax.dedup.ShardFlags;
import dev.hapax.host.EnclaveFlags;
import dev.hapax.host.EnclaveMode;
import dev.hapax.host.Enclaves;
import dev.hapax.host.Quantities;
import dev.hapax.host.log.LastError;
import dev.hapax.host.log.Logs;
import dev.hapax.ingest.IngestFlags;
import dev.hapax.ingest.front.rest.node.StatusRoutes;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.standalone.files.EnvFiles;
import dev.hapax.standalone.files.RecoveryFlags;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.concurrent.Callable;
import org.apache.kafka.common.utils.internals.Exit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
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

  @Mixin private IngestFlags ingest = new IngestFlags();

  @Option(
      names = "--shards",
      paramLabel = "N",
      description = "For a new store: 1 to 256 (default: 4).")
  private @Nullable Integer shards;

  @Mixin private ShardFlags tables = new ShardFlags();
  @Mixin private EnclaveFlags enclave = new EnclaveFlags();

  @Option(
      names = "--previous-enclave",
      paramLabel = "PATH",
      description =
          "After an upgrade: the last image, which hands the root key to an approved one.")
  private @Nullable Path previousImage;

  @Mixin private RecoveryFlags recovery = new RecoveryFlags();

  @Option(
      names = "--manual-init",
      description =
          "On an empty store, wait for `hapax admin init`, so that this machine never sees the shares. In SGX it always does.")
  private boolean manualInit;

  @Option(
      names = "--recover",
      description = "If the root key does not unseal, wait for `hapax admin recover`.")
  private boolean recover;

  @Option(
      names = "--restore",
      description = "With nothing left but the blob store, wait for `hapax admin restore`.")
  private boolean restore;

  @Option(
      names = "--reserve",
      paramLabel = "SIZE",
      description =
          "Free disk space that uploads may not use (default: 5%% of the disk, from 64M to 2G).")
  private @Nullable String reserve;

  interface BlobStores {
    BlobStore openIn(Path folder) throws IOException;
  }

  private final BlobStores blobStores;

  ServeCommand() {
    this(FileBlobStore::new);
  }

  ServeCommand(BlobStores blobStores) {
    this.blobStores = blobStores;
  }

  @Override
  public Integer call() throws InterruptedException {
    try {
      ServerOptions options = options();
      DataFolder folder = DataFolder.lock(data);
      options.ingest().requireFreePorts();
      explainFatalFaults(Logs.toFolder(folder.logs()));
      var server = new Standalone(options, folder);
      Runtime.getRuntime().addShutdownHook(new Thread(server::close, "shutdown"));
      server.start(blobStores.openIn(folder.blobs()), System.out::println);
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

  /** Prints the cause when the broker ends the process. It halts at once, since a kill is safe. */
  private static void explainFatalFaults(LastError lastError) {
    Exit.Procedure explain =
        (status, _) -> {
          System.err.println(
              "hapax: Kafka cannot go on, so the server stops: " + lastError.describe());
          Runtime.getRuntime().halt(Math.max(1, status));
        };
    Exit.setHaltProcedure(explain);
    Exit.setExitProcedure(explain);
  }

  private ServerOptions options() throws IOException {
    Enclaves.Choice choice = enclave.choiceOrSimulated();
    Refusal.require(
        choice.mode() != EnclaveMode.SIMULATED || previousImage == null,
        "a simulated enclave has no image to choose");
    Optional.ofNullable(previousImage).ifPresent(choice.mode()::requireAvailable);
    Refusal.require(
        shards == null || (shards >= 1 && shards <= Limits.SLOTS),
        "--shards must be from 1 to 256");
    return new ServerOptions(
        ingest.settings(host),
        shards == null ? OptionalInt.empty() : OptionalInt.of(shards),
        tables.sizes(),
        choice,
        Optional.ofNullable(previousImage),
        recovery.filesFor(data),
        manualInit,
        recover || restore,
        restore,
        reserve == null
            ? OptionalLong.empty()
            : OptionalLong.of(Quantities.size(reserve, "--reserve")));
  }

  private static void greet(Standalone server, DataFolder folder) {
    String tenantEnv = EnvFiles.quoted(folder.tenantEnv());
    if (server.isSimulated()) {
      System.out.println(StatusRoutes.SIMULATED_WARNING);
    }
    System.out.printf(
        """
        Hapax is ready at %s. S3 is at %s. Open %1$s/console/, or try:

          . %s
          curl -X PUT -H "Authorization: Bearer $HAPAX_TOKEN" "$HAPAX_URL/v1/buckets/demo"
          echo hello | curl -T - -H "Authorization: Bearer $HAPAX_TOKEN" "$HAPAX_URL/v1/buckets/demo/objects/hello.txt"
        """,
        server.url(), server.s3Url(), tenantEnv);
  }
}
