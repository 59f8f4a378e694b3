package dev.hapax.upkeep.split;

import dev.hapax.blobstore.BlobNames;
import dev.hapax.blobstore.BlobStore;
import dev.hapax.protocol.Limits;
import java.util.List;
import java.util.stream.IntStream;

/** The blob store's record of splits. A restore needs it to assign containers to shards. */
public final class ShardCounts {
  private ShardCounts() {}

  /** Returns the counts in rising order, or none if the cluster has never been split. */
  public static List<Integer> in(BlobStore blobs) {
    return blobs.list(BlobNames.SHARD_COUNTS, "", Limits.SLOTS).stream()
        .flatMap(blob ->
            IntStream.rangeClosed(1, Limits.SLOTS)
                .filter(it -> BlobNames.shardCount(it).equals(blob.name()))
                .boxed())
        .toList();
  }

  static void add(BlobStore blobs, int count) {
    blobs.put(BlobNames.shardCount(count), List.of());
  }
}
