package dev.hapax.dedup.shard;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.BlobNames;
import dev.hapax.blobstore.BlobStore;
import dev.hapax.blobstore.Container;
import dev.hapax.blobstore.DiskSpace;
import dev.hapax.blobstore.FileBlobStore;
import dev.hapax.dedup.task.ShardTasks;
import dev.hapax.enclave.rig.Samples;
import dev.hapax.messaging.Time;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.shard.Generations;
import dev.hapax.protocol.shard.SegmentBatch;
import dev.hapax.protocol.shard.SegmentRecord;
import dev.hapax.protocol.shard.ShardCommand;
import dev.hapax.protocol.shard.ShardReply;
import dev.hapax.protocol.shard.ShardTask;
import dev.hapax.protocol.shard.ShardTaskResult;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Upkeep on a blob store in which every request takes a tenth of a second of simulated time. */
class SlowStoreTest implements Time {
  private static final Duration LATENCY = Duration.ofMillis(100);

  /** The asker of a step gives up after this. */
  private static final Duration RPC_TIMEOUT = Duration.ofSeconds(40);

  private static final ShardTask VERIFY =
      ShardTask.newBuilder().setVerify(ShardTask.All.getDefaultInstance()).build();
  private static final ShardTask COMPACT =
      ShardTask.newBuilder().setCompact(ShardTask.Compact.getDefaultInstance()).build();

  @TempDir Path folder;
  private final ShardPartition shard = new ShardPartition();
  private final ByteString zone = shard.host.enclaves.newZone(Samples.exact());
  private BlobStore blobs;
  private long nanos;
  private int seed;

  @BeforeEach
  void openTheStore() throws IOException {
    var files = new FileBlobStore(folder);
    files.put(BlobNames.CLUSTER, List.of());
    blobs =
        (BlobStore)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {BlobStore.class},
                (_, method, arguments) -> {
                  pause(LATENCY);
                  try {
                    return method.invoke(files, arguments);
                  } catch (InvocationTargetException e) {
                    throw e.getCause();
                  }
                });
  }

  @Test
  void manySmallContainersAreScrubbedAndMergedInStepsThatEndInTime() {
    for (int i = 0; i < 450; i++) {
      store(1);
    }
    ShardTables.GENERATIONS.put(
        shard.state, ByteString.EMPTY, Generations.newBuilder().setCurrent(1).setFloor(1).build());

    runToItsEnd(VERIFY);
    runToItsEnd(COMPACT);
    runToItsEnd(VERIFY);

    assertThat(shard.stats().getContainers()).isLessThan(10);
    assertThat(shard.stats().getSegments()).isEqualTo(450);
    assertThat(shard.stats().getDamagedSegments()).isZero();
  }

  @Test
  void aContainerOfManySegmentsIsCheckedInTimeWhetherItIsWholeCutShortOrGone() throws IOException {
    Path container = store(600);
    runToItsEnd(VERIFY);
    assertThat(shard.stats().getDamagedSegments()).isZero();

    int left = (int) Files.size(container) / 3;
    Files.write(container, Arrays.copyOf(Files.readAllBytes(container), left));
    runToItsEnd(VERIFY);
    assertThat(segments())
        .anyMatch(SegmentRecord::getDamaged)
        .allMatch(it ->
            it.getDamaged()
                == (it.getLocation().getOffset() + it.getLocation().getLength() > left));

    Files.delete(container);
    runToItsEnd(VERIFY);
    assertThat(segments())
        .filteredOn(it -> !it.getDamaged())
        .as("those that were moved out of it")
        .isNotEmpty()
        .allMatch(it -> blobs.exists(BlobNames.container(it.getLocation().getContainerId())));
  }

  private Collection<SegmentRecord> segments() {
    return ShardTables.SEGMENTS
        .page(shard.state, ByteString.EMPTY, ByteString.EMPTY, 1000)
        .values();
  }

  /** Writes and registers a container of so many small objects, and returns its file. */
  private Path store(int objects) {
    var container = new Container();
    for (int i = 0; i < objects; i++) {
      container.add(
          Bytes.randomId(),
          SegmentBatch.newBuilder()
              .setZoneId(zone)
              .addAllSegments(shard.segmentsOf(zone, Samples.randomBytes(seed++, 5000)))
              .build());
    }
    var written = container.writeTo(blobs, 0);
    shard.apply(ShardCommand.newBuilder().setContainerWritten(written));
    return folder.resolve(BlobNames.container(written.getDirectory().getContainerId()));
  }

  private void runToItsEnd(ShardTask work) {
    var tasks =
        new ShardTasks(shard.keys(), blobs, DiskSpace.UNLIMITED, this, this::send, "commands");
    ShardTask.Builder next = work.toBuilder();
    ShardTaskResult result;
    do {
      long began = nanos;
      result = tasks.perform(0, shard.state, next.build());
      assertThat(Duration.ofNanos(nanos - began)).isLessThan(RPC_TIMEOUT);

      next.setCursor(result.getNext());
    } while (result.hasNext());
  }

  private CompletableFuture<byte[]> send(String topic, int partition, byte[] command) {
    ShardReply reply =
        shard.run(Format.SHARD_COMMAND.decode(command, ShardCommand.parser()).toBuilder());
    return CompletableFuture.completedFuture(Format.SHARD_REPLY.encode(reply));
  }

  @Override
  public long millis() {
    return nanos / 1_000_000;
  }

  @Override
  public long nanos() {
    return nanos;
  }

  @Override
  public void pause(Duration time) {
    nanos += time.toNanos();
  }
}
