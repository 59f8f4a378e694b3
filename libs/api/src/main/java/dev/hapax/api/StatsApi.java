package dev.hapax.api;

import static dev.hapax.api.Endpoint.admin;
import static dev.hapax.api.Param.SPAN;

import dev.hapax.api.json.Field;
import java.time.Instant;
import java.util.List;

/** The operator's view of the whole store. No tenant may see it: it shows what others store. */
public interface StatsApi {
  Endpoint<Void, Stats> STATS = admin("GET /v1/admin/stats", "The whole store").gives(Stats.class);
  Endpoint<Void, ShardList> LIST_SHARDS =
      admin("GET /v1/admin/shards", "Each shard, even if it lags").gives(ShardList.class);
  Endpoint<Void, History> SIZE_HISTORY =
      admin("GET /v1/admin/history", "Sizes, oldest first", SPAN).gives(History.class);

  record Sizes(
      long logicalBytes,
      @Field("The parts of unfinished multipart uploads.") long uploadBytes,
      @Field("Logical bytes deleted or replaced since collection last began.") long deletedBytes,
      @Field("What the objects' deltas have copied from their parents, and so did not store.")
          long copiedBytes,
      @Field("What storedBytes would be without compression.") long uncompressedBytes,
      long storedBytes) {}

  record Stats(
      @Field(inline = true) Sizes sizes,
      long objects,
      long buckets,
      @Field("Small objects that wait in the catalog for their containers.") long stagedBytes,
      long indexEntries,
      long damagedSegments,
      List<ShardSizes> shards) {}

  record ShardSizes(
      long storedBytes,
      long uncompressedBytes,
      long containers,
      long segments,
      long indexEntries,
      long damagedSegments) {}

  record ShardList(List<Shard> shards) {}

  record Shard(
      int shard,
      @Field("Commands that wait in Kafka.") long lag,
      @Field("Since the shard's process started, as is lookups.") long offeredChunks,
      @Field("Index entries read for them, up to two each, and dummies. Top-k saves them.")
          long lookups,
      long storedBytes,
      long indexEntries,
      long damagedSegments) {}

  record History(List<Sample> samples) {}

  record Sample(Instant time, @Field(inline = true) Sizes sizes) {}
}
