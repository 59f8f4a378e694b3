package dev.hapax.cluster;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.BlobStore;
import dev.hapax.blobstore.Container;
import dev.hapax.messaging.CommandSender;
import dev.hapax.messaging.Commands;
import dev.hapax.messaging.Queries;
import dev.hapax.messaging.Topics;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.recipe.Segment;
import dev.hapax.protocol.recipe.SegmentRef;
import dev.hapax.protocol.shard.Answer;
import dev.hapax.protocol.shard.ContainerWritten;
import dev.hapax.protocol.shard.Ids;
import dev.hapax.protocol.shard.Offer;
import dev.hapax.protocol.shard.SegmentBatch;
import dev.hapax.protocol.shard.SegmentRecord;
import dev.hapax.protocol.shard.ShardCommand;
import dev.hapax.protocol.shard.ShardQuery;
import dev.hapax.protocol.shard.ShardReply;
import dev.hapax.protocol.shard.ShardResult;
import dev.hapax.protocol.shard.ShardStats;
import dev.hapax.protocol.shard.ShardTask;
import dev.hapax.protocol.shard.ShardTaskResult;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends offers and segments to the shards through Kafka, and queries their owners directly. */
public final class ShardClient {
  /** Fewer bytes than this are better off sharing a container with other uploads. */
  public static final int DIRECT_CONTAINER_BYTES = 256 * 1024;

  private static final Logger LOG = LoggerFactory.getLogger(ShardClient.class);

  /** Kafka's cost per byte falls with the size of its records. */
  private static final int BATCH_BYTES = 1 << 20;

  /** A batch's manifests go into one directory, which must fit in a Kafka record. */
  private static final int BATCH_SEGMENTS = 100;

  private final Topics.Service service;
  private final Commands commands;
  private final Queries queries;
  private final BlobStore blobs;
  private final OptionalInt directBytes;
  private final Timer writeTime;
  private final Counter writtenBytes;
  private final Timer offerTime;
  private final Timer storeTime;

  private final CatalogClient catalog;
  private final AtomicReference<@Nullable ShardLayout> known = new AtomicReference<>();
  private final AtomicIntegerArray batchesInFlight = new AtomicIntegerArray(Limits.SLOTS);

  /** With {@code directBytes}, batches of that size and lone ones go straight to the blob store. */
  public ShardClient(
      Topics topics,
      Cluster.Connection connection,
      CatalogClient catalog,
      BlobStore blobs,
      OptionalInt directBytes,
      MeterRegistry metrics) {
    this.catalog = catalog;
    service = topics.dedup();
    commands = connection.commands();
    queries = connection.queries();
    this.blobs = blobs;
    this.directBytes = directBytes;
    writeTime = metrics.timer("hapax.container.writes");
    writtenBytes = metrics.counter("hapax.container.written.bytes");
    offerTime = metrics.timer("hapax.shard.offers");
    storeTime = metrics.timer("hapax.shard.stores");
  }

  /** Returns the cached layout. If it is stale, shards refuse writes and reads fail checks. */
  public ShardLayout layout() {
    ShardLayout layout = known.get();
    return layout == null ? refreshLayout() : layout;
  }

  public ShardLayout refreshLayout() {
    ShardLayout read =
        ShardLayout.of(catalog.jobs().getClusterState().getLayout(), service.partitions());
    return requireNonNull(
        known.updateAndGet(old -> old == null || old.progress() < read.progress() ? read : old));
  }

  public int count() {
    return layout().count();
  }

  /** Offers chunks to a shard. {@code count} is the shard count by which they were sorted. */
  public Future<Answer> offer(int shard, int count, Offer offer) {
    Timer.Sample sample = Timer.start();
    return send(shard, ShardCommand.newBuilder().setOffer(offer).setShards(count))
        .whenComplete((_, _) -> sample.stop(offerTime))
        .thenApply(ShardReply::getAnswer);
  }

  /** Each future completes when its batch of the segments is durable and registered. */
  public List<Future<ShardReply.Stored>> store(
      int shard, SegmentBatch empty, List<Segment> segments) {
    int bytes = segments.stream().mapToInt(Segment::getSerializedSize).sum();
    // A lone batch would share its container with nothing, so Kafka would only delay it.
    boolean isAlone = batchesInFlight.get(shard) == 0;
    boolean direct = directBytes.isPresent() && (isAlone || bytes >= directBytes.getAsInt());
    // The batches are even, or a little more than one container would leave a tiny second one.
    int batchBytes =
        direct ? Math.ceilDiv(bytes, Math.max(1, bytes / Container.MAX_BYTES)) : BATCH_BYTES;
    List<Future<ShardReply.Stored>> replies = new ArrayList<>();
    for (Iterator<Segment> next = segments.iterator(); next.hasNext(); ) {
      SegmentBatch.Builder batch = empty.toBuilder();
      for (int size = 0;
          size < batchBytes && batch.getSegmentsCount() < BATCH_SEGMENTS && next.hasNext(); ) {
        Segment segment = next.next();
        batch.addSegments(segment);
        size += segment.getSerializedSize();
      }
      Timer.Sample sample = Timer.start();
      CompletableFuture<ShardReply> reply =
          direct ? writeContainer(shard, batch.build()) : publish(shard, batch.build());
      batchesInFlight.incrementAndGet(shard);
      replies.add(
          reply
              .whenComplete((_, _) -> {
                batchesInFlight.decrementAndGet(shard);
                sample.stop(storeTime);
              })
              .thenApply(ShardReply::getStored));
    }
    return replies;
  }

  public CompletableFuture<ShardReply> send(int shard, ShardCommand.Builder command) {
    return commands
        .send(service.commands(), shard, Format.SHARD_COMMAND.encode(command.build()))
        .thenApply(ShardClient::decode);
  }

  public ShardReply run(int shard, ShardCommand.Builder command) {
    return CommandSender.reply(send(shard, command));
  }

  /** Returns the replies by shard. The call fails rather than miss a shard that a split added. */
  public List<ShardReply> runEverywhere(ShardCommand.Builder command) {
    int count = refreshLayout().count();
    command.setShards(count);
    return IntStream.range(0, count).mapToObj(shard -> send(shard, command)).toList().stream()
        .map(CommandSender::reply)
        .toList();
  }

  public ShardStats stats(int shard, boolean fresh) {
    return query(
            shard, fresh, ShardQuery.newBuilder().setStats(ShardQuery.Stats.getDefaultInstance()))
        .getStats();
  }

  public long sum(ToLongFunction<ShardStats> figure) {
    return IntStream.range(0, count())
        .mapToObj(shard -> stats(shard, true))
        .mapToLong(figure)
        .sum();
  }

  public Map<Integer, List<ByteString>> idsByShard(List<SegmentRef> segments) {
    int count = count();
    return segments.stream()
        .collect(
            Collectors.groupingBy(
                segment -> Limits.shardOf(segment.getSlot(), count),
                TreeMap::new,
                Collectors.mapping(SegmentRef::getId, Collectors.toList())));
  }

  /** Returns the records by id. A shard refuses a segment that it does not know as NOT_FOUND. */
  public Map<ByteString, SegmentRecord> records(List<SegmentRef> segments) {
    Map<ByteString, SegmentRecord> records = new HashMap<>();
    idsByShard(segments)
        .forEach((shard, ids) -> {
          Iterator<SegmentRecord> found =
              query(
                      shard,
                      true,
                      ShardQuery.newBuilder().setSegments(Ids.newBuilder().addAllIds(ids)))
                  .getSegmentsList()
                  .iterator();
          ids.forEach(id -> records.put(id, found.next()));
        });
    return records;
  }

  public ShardResult query(int shard, boolean fresh, ShardQuery.Builder query) {
    return queries.ask(
        shard,
        fresh,
        Format.SHARD_QUERY.encode(query.build()),
        reply -> Format.SHARD_RESULT.decodeReply(reply, ShardResult.parser()));
  }

  /**
   * Has the shard's owner do one step of a task, and returns once its changes are committed. The
   * step is done again if the shard refuses its container, say for a key that was rotated
   * meanwhile.
   */
  public ShardTaskResult perform(int shard, ShardTask task) {
    return Retry.whileOutdated(() ->
        queries.ask(
            shard,
            true,
            Format.SHARD_TASK.encode(task),
            reply -> Format.SHARD_TASK_RESULT.decodeReply(reply, ShardTaskResult.parser())));
  }

  private CompletableFuture<ShardReply> publish(int shard, SegmentBatch batch) {
    return commands
        .send(Topics.SEGMENTS, shard, Format.SEGMENT_BATCH.encode(batch))
        .thenApply(ShardClient::decode);
  }

  /** Writes a container without going through Kafka. It counts only once it is registered. */
  private CompletableFuture<ShardReply> writeContainer(int shard, SegmentBatch batch) {
    var container = new Container();
    container.add(ByteString.EMPTY, batch);
    return CompletableFuture.supplyAsync(() -> write(container, shard), Thread::startVirtualThread)
        .thenCompose(it -> send(shard, ShardCommand.newBuilder().setContainerWritten(it)));
  }

  private ContainerWritten write(Container container, int shard) {
    LOG.debug("Writing a container of shard {}", shard);
    Timer.Sample sample = Timer.start();
    ContainerWritten written = container.writeTo(blobs, shard);
    sample.stop(writeTime);
    writtenBytes.increment((double) written.getSize());
    return written;
  }

  private static ShardReply decode(byte[] reply) {
    return Format.SHARD_REPLY.decodeReply(reply, ShardReply.parser());
  }
}
