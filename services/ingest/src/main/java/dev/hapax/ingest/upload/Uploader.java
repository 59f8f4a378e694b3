package dev.hapax.ingest.upload;

import com.google.protobuf.ByteString;
import dev.hapax.ingest.auth.Caller;
import dev.hapax.ingest.cluster.CatalogClient;
import dev.hapax.ingest.cluster.Cluster;
import dev.hapax.ingest.cluster.ShardClient;
import dev.hapax.ingest.transfer.Source;
import dev.hapax.ingest.transfer.TransferLimits;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.BeginUpload;
import dev.hapax.protocol.calls.Begun;
import dev.hapax.protocol.calls.Finished;
import dev.hapax.protocol.calls.Frame;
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
import java.util.OptionalLong;
import java.util.function.Supplier;

/**
 * Stores an object: chunks first, then pages, then the catalog record. A failure changes nothing.
 */
public final class Uploader {

  /** The size is a hint that lets a hopeless upload be refused before its body is sent. */
  public record Request(Caller caller, ObjectName name, Conditions conditions, OptionalLong size) {}

  /** The reply is the enclave's frame for the client of a sealed bucket. */
  public record Stored(Recipe recipe, boolean created, ByteString reply) {}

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

  public Stored put(Request request, Metadata metadata, Source body) {
    return put(
        request,
        BeginUpload.newBuilder().setMetadata(metadata),
        () -> new BodyBlocks(body, request.size()));
  }

  /** The frames are asked for once the upload has been accepted. */
  public Stored putSealed(Request request, Frame clientRequest, Supplier<Blocks> frames) {
    return put(request, BeginUpload.newBuilder().setRequest(clientRequest), frames);
  }

  private Stored put(Request request, BeginUpload.Builder begin, Supplier<Blocks> content) {
    CatalogResult checked = check(request);
    ObjectName name = request.name().toBuilder().setMode(checked.getBucket().getMode()).build();
    CatalogCommand.PutObject.Builder commit =
        CatalogCommand.PutObject.newBuilder().setName(name).setConditions(request.conditions());
    Finished finished;
    try (TransferLimits.Turn _ = limits.startUpload()) {
      begin.setName(name).setShards(shards.count());
      Begun upload =
          cluster.keys().callAsTenant(name.getTenantId(), Calls.BEGIN_UPLOAD, begin.build());
      var steps = new UploadSteps(cluster.enclave(), shards, upload);
      try (var pipeline = new WindowPipeline(steps, limits.uploadBytes())) {
        pump(content.get(), checked.hasRoom() ? checked.getRoom() : Long.MAX_VALUE, pipeline);
        finished = steps.finish(System.currentTimeMillis());
        steps.oldestGeneration().ifPresent(commit::setGeneration);
      } finally {
        cluster.enclave().close(Calls.CLOSE_UPLOAD, upload.getUpload());
      }
    }
    commit.setRecipe(finished.getRecipe());
    boolean created =
        catalog.run(request.caller().route(), CatalogCommand.newBuilder().setPutObject(commit));
    return new Stored(finished.getRecipe(), created, finished.getReply());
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

  private void pump(Blocks content, long room, WindowPipeline pipeline) {
    Blocks.Block block;
    do {
      block = content.next(pipeline::flushIfOld);
      received.increment(block.data().size());
      if (pipeline.feed(block.data(), block.last()) > room) {
        throw new Refusal(
            Reason.QUOTA_EXCEEDED,
            "the object is larger than the " + room + " bytes that the quota leaves");
      }
    } while (!block.last());
    pipeline.drain();
  }
}
