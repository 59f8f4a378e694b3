package dev.hapax.dedup;

import com.google.protobuf.ByteString;
import dev.hapax.bridge.KeymgrClient;
import dev.hapax.crypto.Key;
import dev.hapax.dedup.shard.ShardMachine;
import dev.hapax.host.BlobFlags;
import dev.hapax.host.EnclaveFlags;
import dev.hapax.host.Enclaves;
import dev.hapax.host.KafkaFlags;
import dev.hapax.host.Program;
import dev.hapax.host.StateFlags;
import dev.hapax.host.WatchedBlobStore;
import dev.hapax.messaging.CommandSender;
import dev.hapax.messaging.Kafka;
import dev.hapax.messaging.SteadyClock;
import dev.hapax.messaging.Topics;
import dev.hapax.messaging.rpc.AnyReplica;
import dev.hapax.messaging.streams.PartitionedService;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.keys.Role;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Dedup as a program of its own. */
@Command(name = "hapax dedup", description = "Runs a node of a cluster's dedup pool.")
public final class DedupProgram extends Program {
  @Option(names = "--port", paramLabel = "N", description = "For the other services.")
  private int port = 7102;

  @Option(
      names = "--keymgr",
      required = true,
      split = ",",
      paramLabel = "HOST:PORT",
      description = "Its nodes.")
  private List<String> keymgrs = new ArrayList<>();

  @Mixin private StateFlags state = new StateFlags();
  @Mixin private ShardFlags shards = new ShardFlags();
  @Mixin private EnclaveFlags enclave = new EnclaveFlags();
  @Mixin private KafkaFlags kafkaFlags = new KafkaFlags();
  @Mixin private BlobFlags blobFlags = new BlobFlags();

  private DedupProgram() {
    super("dedup", 9102);
  }

  public static void main(String[] arguments) {
    run(DedupProgram::new, arguments);
  }

  @Override
  protected void start() throws IOException {
    ShardMachine.Sizes sizes = shards.sizes();
    Kafka kafka = kafkaFlags.clients(-1);
    var keymgr = new KeymgrClient(new AnyReplica(peers("keymgr", keymgrs, "--keymgr")));
    PartitionedService.Node node = state.node(node());
    // This enclave seals nothing to its CPU, so a random sealing secret will do.
    Enclaves enclaves =
        components.add(
            new Enclaves(enclave.choice(), List.of(Role.DEDUP), Bytes.random(Key.BYTES), metrics));
    WatchedBlobStore blobs = blobFlags.open(components, metrics, /* holdsKeys= */ false);
    Topics topics = kafkaFlags.awaitTopics(kafka);
    Enclaves.Hosted hosted = enclaves.get(Role.DEDUP, blobs);
    var shared =
        new ShardMachine.Shared(
            hosted.client(),
            hosted.keyFetcher(keymgr, ByteString.EMPTY),
            topics.shards(),
            sizes,
            SteadyClock.UTC,
            metrics);
    CommandSender commands =
        components.add(
            retryWhileUnavailable("Kafka", () -> new CommandSender(kafka, topics.dedup())));
    DedupService dedup =
        components.add(
            new DedupService(
                kafka, topics, node, shared, blobs, blobs::isUp, blobs.room(), commands));
    dedup.reportTo(metrics);
    serve(port, dedup::query);
    readyWhen(() -> dedup.isReady() && blobs.isUp());
  }
}
