package dev.hapax.dedup.shard;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.bridge.EnclaveClient;
import dev.hapax.bridge.KeyFetcher;
import dev.hapax.bridge.KeymgrClient;
import dev.hapax.dedup.ShardRequests;
import dev.hapax.enclave.rig.HostUpload;
import dev.hapax.enclave.rig.KeyedEnclaves;
import dev.hapax.enclave.rig.MemoryHost;
import dev.hapax.messaging.state.MemoryState;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.keys.AttestationDocuments;
import dev.hapax.protocol.recipe.Segment;
import dev.hapax.protocol.shard.Answer;
import dev.hapax.protocol.shard.ContainerWritten;
import dev.hapax.protocol.shard.Directory;
import dev.hapax.protocol.shard.DirectoryEntry;
import dev.hapax.protocol.shard.ShardActivity;
import dev.hapax.protocol.shard.ShardCommand;
import dev.hapax.protocol.shard.ShardQuery;
import dev.hapax.protocol.shard.ShardReply;
import dev.hapax.protocol.shard.ShardResult;
import dev.hapax.protocol.shard.ShardStats;
import dev.hapax.protocol.shard.ZoneRecord;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Drives the last shard of a cluster, with a real enclave, as its stream task does. */
final class ShardPartition {
  final HostView seen = new HostView();
  final MemoryHost host = new MemoryHost(new KeyedEnclaves(seen), 1, 0);
  final MemoryState state = new MemoryState();
  final SettableClock clock = new SettableClock();
  private final ShardMachine.Sizes sizes;
  private final int number;
  private ShardMachine machine;

  ShardPartition() {
    this(0);
  }

  ShardPartition(int number) {
    this(new ShardMachine.Sizes(0, 1024, 0, Limits.RETAG_BATCH), number);
  }

  ShardPartition(ShardMachine.Sizes sizes) {
    this(sizes, 0);
  }

  private ShardPartition(ShardMachine.Sizes sizes, int number) {
    this.sizes = sizes;
    this.number = number;
    machine = start();
  }

  /** A small upload's segments, which no shard has seen. */
  List<Segment> segmentsOf(ByteString zoneId, ByteString data) {
    try (HostUpload upload = host.begin(host.newName(zoneId))) {
      return upload.pack(upload.feedLast(data), 0, Answer.getDefaultInstance());
    }
  }

  static Directory.Batch batch(ByteString zoneId, List<Segment> segments) {
    Directory.Batch.Builder batch =
        Directory.Batch.newBuilder().setRequestId(Bytes.randomId()).setZoneId(zoneId);
    segments.forEach(it ->
        batch.addEntries(
            DirectoryEntry.newBuilder()
                .setSegmentId(it.getId())
                .setOffset(2)
                .setLength(it.getBody().size())
                .setManifest(it.getManifest())));
    return batch.build();
  }

  /** Registers a container of 1,000 bytes, and returns the replies by request id. */
  Map<ByteString, byte[]> register(ByteString containerId, Directory.Batch... batches) {
    return apply(registration(containerId, batches));
  }

  /** Registers it as a new owner does, whose predecessor may have answered the command. */
  void replay(ByteString containerId, Directory.Batch batch) {
    machine.replay(
        ByteString.EMPTY,
        Format.SHARD_COMMAND.encode(registration(containerId, batch).build()),
        (_, _) -> {});
  }

  private static ShardCommand.Builder registration(
      ByteString containerId, Directory.Batch... batches) {
    Directory.Builder directory =
        Directory.newBuilder().setContainerId(containerId).addAllBatches(List.of(batches));
    return ShardCommand.newBuilder()
        .setContainerWritten(ContainerWritten.newBuilder().setDirectory(directory).setSize(1000));
  }

  /** A container of the cluster before this one. */
  void restore(ByteString containerId, Directory.Batch batch) {
    run(
        ShardCommand.newBuilder()
            .setRestore(
                ContainerWritten.newBuilder()
                    .setSize(1000)
                    .setDirectory(
                        Directory.newBuilder().setContainerId(containerId).addBatches(batch))));
  }

  void store(ByteString zoneId, ByteString data) {
    register(Bytes.randomId(), batch(zoneId, segmentsOf(zoneId, data)));
  }

  ShardReply run(ShardCommand.Builder command) {
    return decode(apply(command).get(ByteString.EMPTY));
  }

  static ShardReply decode(byte[] reply) {
    return Format.SHARD_REPLY.decodeReply(reply, ShardReply.parser());
  }

  ShardResult ask(ShardQuery.Builder query) {
    byte[] result =
        new ShardRequests(null, _ -> ShardActivity.getDefaultInstance())
            .answer(0, state, Bytes.wrap(Format.SHARD_QUERY.encode(query.build())));
    return Format.SHARD_RESULT.decode(result, ShardResult.parser());
  }

  ShardStats stats() {
    return ask(ShardQuery.newBuilder().setStats(ShardQuery.Stats.getDefaultInstance())).getStats();
  }

  /** As the statistics have it, which must be the truth. */
  long indexEntries() {
    assertThat(stats().getIndexEntries()).isEqualTo(state.countKeys('i'));
    return stats().getIndexEntries();
  }

  ZoneRecord zone(ByteString zoneId) {
    return ask(ShardQuery.newBuilder().setZone(zoneId)).getZone();
  }

  int rotate(ByteString zoneId) {
    return run(ShardCommand.newBuilder()
            .setRotateEpoch(ShardCommand.RotateEpoch.newBuilder().setZoneId(zoneId)))
        .getEpoch();
  }

  /** Until no epoch is on its way in or out. */
  void settle(ByteString zoneId) {
    for (int round = 0;
        zone(zoneId).getEpoch().getRetagging() || !zone(zoneId).getDropFrom().isEmpty();
        round++) {
      assertThat(round).as("rounds").isLessThan(1000);
      maintain();
    }
  }

  void maintain() {
    machine.maintain();
  }

  boolean isBehind() {
    return machine.isBehind();
  }

  void restart() {
    machine.close();
    machine = start();
  }

  Map<ByteString, byte[]> apply(ShardCommand.Builder command) {
    Map<ByteString, byte[]> replies = new HashMap<>();
    machine.apply(ByteString.EMPTY, Format.SHARD_COMMAND.encode(command.build()), replies::put);
    return replies;
  }

  /** The enclave already holds every zone's keys. */
  KeyFetcher keys() {
    var keymgr = new KeymgrClient(_ -> Refusal.unavailable("there is no keymgr").encode());
    return new KeyFetcher(
        new EnclaveClient(host.enclaves.dedup(), new SimpleMeterRegistry()),
        keymgr,
        keymgr::requireClusterId,
        ByteString.EMPTY,
        AttestationDocuments::getDefaultInstance);
  }

  private ShardMachine start() {
    var metrics = new SimpleMeterRegistry();
    var enclave = new EnclaveClient(host.enclaves.dedup(), metrics);
    return new ShardMachine(
        new ShardMachine.Shared(enclave, keys(), number + 1, sizes, clock, metrics), number, state);
  }
}
