package dev.hapax.ingest.upload;

import dev.hapax.ingest.auth.Caller;
import dev.hapax.ingest.cluster.Attempts;
import dev.hapax.ingest.cluster.CatalogClient;
import dev.hapax.ingest.cluster.Cluster;
import dev.hapax.ingest.cluster.Route;
import dev.hapax.ingest.cluster.SegmentSender;
import dev.hapax.ingest.cluster.ShardClient;
import dev.hapax.ingest.transfer.Source;
import dev.hapax.ingest.transfer.TransferLimits;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.BeginUpload;
import dev.hapax.protocol.calls.Begun;
import dev.hapax.protocol.calls.Feed;
import dev.hapax.protocol.calls.FinishUpload;
import dev.hapax.protocol.calls.Finished;
import dev.hapax.protocol.calls.Frame;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.catalog.Conditions;
import dev.hapax.protocol.catalog.Tenant;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.recipe.Metadata;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;

/**
 * Stores an object or a part: chunks first, then pages, then the catalog record. A failure changes
 * nothing.
 */
public final class Uploader {
  /** The size is a hint that lets a hopeless upload be refused before its body is sent. */
  public record Request(Caller caller, ObjectName name, Conditions conditions, OptionalLong size) {}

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

  /** Refuses a write that cannot succeed, and returns its bucket, tenant and partition. */
  public CatalogResult check(Request request) {
    long size = request.size().orElse(0);
    if (size > Limits.MAX_OBJECT_BYTES) {
      throw new Refusal(Reason.TOO_LARGE, "an object is at most 64 TiB");
    }
    CatalogResult checked = catalog.query(request.caller().route(), checkOf(request));
    cluster.room().require();
    return checked;
  }

  /** A recipe of no bytes, which keeps metadata where only the enclave can read it. */
  public Recipe sealMetadata(ObjectName name, Metadata metadata, Tenant tenant) {
    long upload = begin(BeginUpload.newBuilder().setMetadata(metadata), name, tenant).getUpload();
    try {
      cluster.enclave().call(Calls.FEED, Feed.newBuilder().setUpload(upload).setLast(true).build());
      return finish(upload).getRecipe();
    } finally {
      cluster.enclave().close(Calls.CLOSE_UPLOAD, upload);
    }
  }

  private Stored put(Request request, BeginUpload.Builder begin, Supplier<Blocks> content) {
    Optional<CatalogResult> glanced = begin.hasRequest() ? Optional.empty() : glance(request);
    CatalogResult checked = glanced.orElseGet(() -> check(request));
    Route route = request.caller().route();
    ObjectName name = request.name().toBuilder().setMode(checked.getBucket().getMode()).build();
    try (TransferLimits.Turn _ = limits.startUpload();
        var hold = new UploadHold(cluster, catalog, request.caller())) {
      Begun upload = begin(begin, name, checked.getTenant());
      var segments =
          new SegmentSender(
              cluster,
              catalog,
              shards,
              route,
              upload.getZoneId(),
              checked.getPartition().getGeneration());
      var tools =
          new OpenWindow.Tools(
              cluster.enclave(), upload.getUpload(), shards, segments, cluster.room());
      try (var pipeline = new WindowPipeline(tools, hold, limits.uploadBytes(), cluster.time())) {
        pump(content.get(), checked.hasRoom() ? checked.getRoom() : Long.MAX_VALUE, pipeline);
        Optional<OpenWindow> last = pipeline.drain();
        CatalogCommand.PutObject.Builder put =
            CatalogCommand.PutObject.newBuilder()
                .setName(name)
                .setConditions(request.conditions())
                .setHoldId(hold.id());
        glanced.ifPresent(it -> put.setKeyGeneration(it.getTenant().getKeyGeneration()));
        Stored stored =
            Attempts.whileOutdated(
                () -> commit(route, put, tools, last),
                () -> {
                  if (put.hasKeyGeneration()) {
                    cluster.keys().refreshTenant(name.getTenantId());
                    put.clearKeyGeneration();
                  }
                  last.ifPresent(OpenWindow::store);
                  last.ifPresent(OpenWindow::seal);
                });
        hold.committed();
        return stored;
      } finally {
        cluster.enclave().close(Calls.CLOSE_UPLOAD, upload.getUpload());
      }
    }
  }

  /**
   * Waiting for the commands in flight would be a third of a small upload's time. The commit checks
   * everything again, so only a refusal has to be up to date.
   */
  private Optional<CatalogResult> glance(Request request) {
    if (request.size().orElse(Long.MAX_VALUE) > Limits.SMALL_BYTES) {
      return Optional.empty();
    }
    CatalogResult seen;
    try {
      seen = catalog.glance(request.caller().route(), checkOf(request));
    } catch (Refusal perhapsOutOfDate) {
      return Optional.empty();
    }
    cluster.room().require();
    return Optional.of(seen).filter(it -> it.getBucket().getMode() == Mode.GATEWAY);
  }

  private static CatalogQuery.Builder checkOf(Request request) {
    return CatalogQuery.newBuilder()
        .setCheckPut(
            CatalogQuery.CheckPut.newBuilder()
                .setName(request.name())
                .setConditions(request.conditions())
                .setSize(request.size().orElse(0)));
  }

  private Stored commit(
      Route route,
      CatalogCommand.PutObject.Builder put,
      OpenWindow.Tools tools,
      Optional<OpenWindow> last) {
    Finished finished = finish(tools.upload());
    long ofPages = tools.segments().storePages(finished.getPagesList());
    put.setRecipe(finished.getRecipe())
        .setGeneration(Math.min(ofPages, last.map(OpenWindow::generation).orElse(ofPages)));
    return new Stored(
        finished.getRecipe(),
        catalog.run(route, CatalogCommand.newBuilder().setPutObject(put)).getCreated());
  }

  private Begun begin(BeginUpload.Builder begin, ObjectName name, Tenant tenant) {
    begin.setName(name).setShards(shards.count()).setKeyGeneration(tenant.getKeyGeneration());
    return cluster.keys().callAsTenant(name.getTenantId(), Calls.BEGIN_UPLOAD, begin.build());
  }

  private Finished finish(long upload) {
    return cluster
        .enclave()
        .call(
            Calls.FINISH_UPLOAD,
            FinishUpload.newBuilder()
                .setUpload(upload)
                .setModifiedMillis(cluster.time().millis())
                .build());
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
  }
}
