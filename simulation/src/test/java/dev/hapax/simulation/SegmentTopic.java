package dev.hapax.simulation;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.BlobStore;
import dev.hapax.dedup.container.ContainerPacker;
import dev.hapax.protocol.Bytes;
import dev.hapax.simulation.world.SimulatedLog;
import dev.hapax.simulation.world.SimulatedProcess;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * Stands in for the topic of segments, which is not synced, and for the consumer that packs them.
 */
final class SegmentTopic {
  private static final Duration MAX_GATHERING = Duration.ofMillis(10);

  private record Batch(int shard, ContainerPacker.Sent sent) {}

  private final Run run;
  private final SimulatedLog shards;
  private final List<Batch> unread = new ArrayList<>();

  /** Read, but the next consumer would read them again. */
  private final List<Batch> uncommitted = new ArrayList<>();

  private SimulatedProcess consumer;
  private ContainerPacker packer;

  SegmentTopic(Run run, SimulatedLog shards) {
    this.run = run;
    this.shards = shards;
  }

  CompletableFuture<byte[]> send(int shard, byte[] batch) {
    ByteString requestId = Bytes.randomId();
    CompletableFuture<byte[]> reply = shards.expect(requestId);
    unread.add(new Batch(shard, new ContainerPacker.Sent(requestId, batch)));
    poll(shard);
    return reply;
  }

  void consumeIn(SimulatedProcess process, BlobStore blobs) {
    consumer = process;
    packer = new ContainerPacker(run.setup.topics().dedup(), blobs, run.metrics);
    unread.addAll(0, uncommitted);
    uncommitted.clear();
    IntStream.range(0, shards.partitions()).forEach(this::poll);
  }

  void loseSome() {
    unread.removeIf(_ -> run.oneIn(2));
    uncommitted.removeIf(_ -> run.oneIn(2));
  }

  void loseAll() {
    unread.clear();
    uncommitted.clear();
  }

  private void poll(int shard) {
    consumer.after(run.scheduler.upTo(MAX_GATHERING), () -> flush(shard));
  }

  private void flush(int shard) {
    List<Batch> gathered = unread.stream().filter(batch -> batch.shard() == shard).toList();
    unread.removeAll(gathered);
    uncommitted.addAll(gathered);
    List<ContainerPacker.Sent> records = gathered.stream().map(Batch::sent).toList();
    write(shard, records);
    if (run.stormy && run.scheduler.chance(run.setup.stallRate())) {
      run.pauseUpTo(run.setup.pace().multipliedBy(10));
      write(shard, records);
    }
    uncommitted.removeAll(gathered);
  }

  private void write(int shard, List<ContainerPacker.Sent> records) {
    packer.write(shard, records).forEach(notice -> publish(shard, notice));
  }

  private void publish(int shard, ContainerPacker.Notice notice) {
    Run.check(
        notice.topic().equals(run.setup.topics().dedup().commands()), "a container was refused");
    run.maybeStall();
    run.overtaker.ifPresent(OvertakingCycles::beforeRegistration);
    shards.send(shard, notice.key(), notice.value());
  }
}
