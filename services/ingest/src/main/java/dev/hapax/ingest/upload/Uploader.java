package dev.hapax.ingest.upload;

import dev.hapax.ingest.auth.Caller;
import dev.hapax.ingest.cluster.CatalogClient;
import dev.hapax.ingest.cluster.Cluster;
import dev.hapax.ingest.cluster.ShardClient;
import dev.hapax.ingest.transfer.Source;
import dev.hapax.ingest.transfer.TransferLimits;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.BeginUpload;
import dev.hapax.protocol.calls.Begun;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.catalog.Conditions;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.recipe.Metadata;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.OptionalLong;

/**
 * Stores an object: chunks first, then pages, then the catalog record. A failure changes nothing.
 */
public final class Uploader {
  private static final Duration POLL = Duration.ofSeconds(1);

  /** The size is a hint that lets a hopeless upload be refused before its body is sent. */
  public record Request(
      Caller caller,
      ObjectName name,
      Metadata metadata,
      Conditions conditions,
      OptionalLong size) {}

  public record Stored(Recipe recipe, boolean created) {}

  private final Cluster cluster;
  private final CatalogClient catalog;
  private final ShardClient shards;
  private final TransferLimits limits;
  private final Counter received;

  public Uploader(
      Cluster cluster,
      CatalogClient catalog,
      ShardClient shards,
      TransferLimits limits,
      MeterRegistry metrics) {
    this.cluster = cluster;
    this.catalog = catalog;
    this.shards = shards;
    this.limits = limits;
    received = metrics.counter("hapax.upload.bytes");
  }

  public Stored put(Request request, Source body) {
    CatalogResult checked = check(request);
    ObjectName name = request.name().toBuilder().setMode(checked.getBucket().getMode()).build();
    CatalogCommand.PutObject.Builder commit =
        CatalogCommand.PutObject.newBuilder().setName(name).setConditions(request.conditions());
    try (TransferLimits.Turn _ = limits.startUpload()) {
      BeginUpload begin =
          BeginUpload.newBuilder()
              .setName(name)
              .setMetadata(request.metadata())
              .setShards(shards.count())
              .build();
      Begun upload = cluster.keys().callAsTenant(name.getTenantId(), Calls.BEGIN_UPLOAD, begin);
      var steps = new UploadSteps(cluster.enclave(), shards, upload);
      try (var pipeline = new WindowPipeline(steps, limits.uploadBytes())) {
        pump(
            body, request.size(), checked.hasRoom() ? checked.getRoom() : Long.MAX_VALUE, pipeline);
        commit.setRecipe(steps.finish(System.currentTimeMillis()));
        steps.oldestGeneration().ifPresent(commit::setGeneration);
      } finally {
        cluster.enclave().close(Calls.CLOSE_UPLOAD, upload.getUpload());
      }
    }
    boolean created =
        catalog.run(request.caller().route(), CatalogCommand.newBuilder().setPutObject(commit));
    return new Stored(commit.getRecipe(), created);
  }

  private CatalogResult check(Request request) {
    long size = request.size().orElse(0);
    if (size > Limits.MAX_OBJECT_BYTES) {
      throw new Refusal(Reason.TOO_LARGE, "an object is at most 64 TiB");
    }
    CatalogQuery.CheckPut.Builder put =
        CatalogQuery.CheckPut.newBuilder()
            .setName(request.name())
            .setConditions(request.conditions())
            .setSize(size);
    return catalog.query(request.caller().route(), CatalogQuery.newBuilder().setCheckPut(put));
  }

  private void pump(Source body, OptionalLong size, long room, WindowPipeline pipeline) {
    // One byte to spare, so that a short body and its end arrive in one block.
    byte[] block =
        new byte[Math.clamp(size.orElse(Integer.MAX_VALUE) + 1, 1, TransferLimits.BASE_BYTES)];
    long total = 0;
    for (boolean last = false; !last; ) {
      int filled = 0;
      while (filled < block.length && !last) {
        int read = body.read(block, filled, block.length - filled, POLL);
        last = read < 0;
        filled += Math.max(read, 0);
        pipeline.flushIfOld();
      }
      total += filled;
      if (total > room) {
        throw new Refusal(
            Reason.QUOTA_EXCEEDED,
            "the object is larger than the " + room + " bytes that the quota leaves");
      }
      received.increment(filled);
      pipeline.feed(Bytes.wrap(block).substring(0, filled), last);
    }
    pipeline.drain();
  }
}
