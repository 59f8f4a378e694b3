package dev.hapax.ingest.cluster;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.CommandSender;
import dev.hapax.messaging.Topics;
import dev.hapax.messaging.rpc.QueryClient;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.recipe.Segment;
import dev.hapax.protocol.shard.Answer;
import dev.hapax.protocol.shard.Offer;
import dev.hapax.protocol.shard.SegmentBatch;
import dev.hapax.protocol.shard.ShardCommand;
import dev.hapax.protocol.shard.ShardQuery;
import dev.hapax.protocol.shard.ShardReply;
import dev.hapax.protocol.shard.ShardResult;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;

/** Offers and segments to the shards through Kafka, and reads straight from a shard's owner. */
public final class ShardClient implements AutoCloseable {
  /** Kafka's cost per byte falls with the size of its records. */
  private static final int BATCH_BYTES = 1 << 20;

  private final Topics.Service service;
  private final CommandSender commands;
  private final QueryClient queries;
  private final Timer offerTime;
  private final Timer storeTime;

  public ShardClient(Cluster cluster, MeterRegistry metrics) {
    service = cluster.topics().dedup();
    commands = new CommandSender(cluster.kafka(), service);
    queries = cluster.shards();
    offerTime = metrics.timer("hapax.shard.offers");
    storeTime = metrics.timer("hapax.shard.stores");
  }

  public int count() {
    return service.partitions();
  }

  public Future<Answer> offer(int shard, Offer offer) {
    Timer.Sample sample = Timer.start();
    return command(shard, ShardCommand.newBuilder().setOffer(offer))
        .whenComplete((_, _) -> sample.stop(offerTime))
        .thenApply(ShardReply::getAnswer);
  }

  /** Each future completes when its batch of the segments is durable and registered. */
  public List<Future<ShardReply.Stored>> store(
      int shard, ByteString zoneId, List<Segment> segments) {
    List<Future<ShardReply.Stored>> replies = new ArrayList<>();
    for (Iterator<Segment> next = segments.iterator(); next.hasNext(); ) {
      SegmentBatch.Builder batch = SegmentBatch.newBuilder().setZoneId(zoneId);
      for (int size = 0; size < BATCH_BYTES && next.hasNext(); ) {
        Segment segment = next.next();
        batch.addSegments(segment);
        size += segment.getSerializedSize();
      }
      Timer.Sample sample = Timer.start();
      replies.add(
          commands
              .send(Topics.SEGMENTS, shard, Format.SEGMENT_BATCH.encode(batch.build()))
              .whenComplete((_, _) -> sample.stop(storeTime))
              .thenApply(reply -> decode(reply).getStored()));
    }
    return replies;
  }

  public Future<ShardReply> rotateEpoch(int shard, ByteString zoneId) {
    return command(
        shard,
        ShardCommand.newBuilder()
            .setRotateEpoch(ShardCommand.RotateEpoch.newBuilder().setZoneId(zoneId)));
  }

  public ShardResult query(int shard, boolean fresh, ShardQuery.Builder query) {
    return queries.ask(
        shard,
        fresh,
        Format.SHARD_QUERY.encode(query.build()),
        reply -> Format.SHARD_RESULT.decodeReply(reply, ShardResult.parser()));
  }

  private CompletableFuture<ShardReply> command(int shard, ShardCommand.Builder command) {
    return commands
        .send(service.commands(), shard, Format.SHARD_COMMAND.encode(command.build()))
        .thenApply(ShardClient::decode);
  }

  private static ShardReply decode(byte[] reply) {
    return Format.SHARD_REPLY.decodeReply(reply, ShardReply.parser());
  }

  @Override
  public void close() {
    commands.close();
  }
}
