package dev.hapax.ingest.operations.upload;

import com.google.protobuf.ByteString;
import dev.hapax.cluster.CatalogClient;
import dev.hapax.cluster.Cluster;
import dev.hapax.cluster.CustomerKeys;
import dev.hapax.cluster.Retry;
import dev.hapax.cluster.Route;
import dev.hapax.cluster.ShardClient;
import dev.hapax.http.Source;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.ingest.operations.limits.TransferLimits;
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
import dev.hapax.protocol.catalog.CatalogReply;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.catalog.Conditions;
import dev.hapax.protocol.catalog.Multipart;
import dev.hapax.protocol.catalog.Scope;
import dev.hapax.protocol.catalog.Tenant;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.recipe.Metadata;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import io.micrometer.core.instrument.Counter;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.UnaryOperator;

/**
 * Stores an object or a part: chunks first, then pages, then the catalog record. A failure changes
 * nothing.
 */
public final class Uploader {
  /**
   * A write, apart from its metadata and content.
   *
   * @param size a hint that lets a hopeless upload be refused before its body is sent
   * @param customerKey empty for none
   * @param annotate adds notes and locks to the finished recipe
   */
  public record Request(
      Caller caller,
      ObjectName name,
      Conditions conditions,
      OptionalLong size,
      ByteString customerKey,
      UnaryOperator<Recipe> annotate) {
    public Request(Caller caller, ObjectName name, Conditions conditions, OptionalLong size) {
      this(caller, name, conditions, size, ByteString.EMPTY, UnaryOperator.identity());
    }

    public Request named(ObjectName other) {
      return new Request(caller, other, conditions, size, customerKey, annotate);
    }

    public Recipe finish(Recipe recipe) {
      return annotate.apply(recipe.toBuilder().setCustomerKeyed(!customerKey.isEmpty()).build());
    }

    @Override
    public String toString() {
      return "a write to " + name.getBucket();
    }
  }

  public record Stored(Recipe recipe, boolean created) {
    public Stored(Recipe sent, CatalogReply reply) {
      this(sent.toBuilder().setVersionState(reply.getVersionState()).build(), reply.getCreated());
    }
  }

  private interface Opener {
    Intake open(Mode mode, OpenWindow.Tools tools, UploadHold hold);
  }

  private final Cluster cluster;
  private final CatalogClient catalog;
  private final ShardClient shards;
  private final TransferLimits limits;
  private final Counter received;

  public Uploader(Cluster cluster, TransferLimits limits) {
    this.cluster = cluster;
    catalog = cluster.catalog();
    shards = cluster.shards();
    this.limits = limits;
    received = cluster.metrics().counter("hapax.upload.bytes");
  }

  public Stored put(Request request, Metadata metadata, Source body) {
    return put(
        request,
        BeginUpload.newBuilder().setMetadata(metadata).setCustomerKey(request.customerKey()),
        (_, tools, hold) ->
            streamed(tools, hold, new BodyBlocks(body, request.size()), Optional.empty()));
  }

  /** The client is told to go ahead once the upload has been accepted. */
  public Stored putInSession(Request request, Frame clientRequest, ClientFrames client) {
    return put(
        request,
        BeginUpload.newBuilder().setRequest(clientRequest),
        (mode, tools, hold) -> {
          client.send(ByteString.EMPTY);
          return mode == Mode.CLIENT_ENCRYPTED
              ? new ClaimPipeline(
                  tools, hold, client, bytes -> limits.await(request.caller().tenantId(), bytes))
              : streamed(
                  tools, hold, client, Optional.of(limits.stepsOf(request.caller().tenantId())));
        });
  }

  /**
   * Stores the blocks of a write to a volume. The catalog's answer is to a query for that volume.
   */
  public StoredBlocks putBlocks(
      Caller caller,
      ObjectName name,
      CatalogResult found,
      int bytes,
      Frame clientRequest,
      ClientFrames client) {
    try (TransferLimits.Turn _ = limits.startUpload();
        TransferLimits.Awaited _ = limits.await(caller.tenantId(), bytes)) {
      OpenWindow.Tools tools =
          toolsFor(
              begin(
                  BeginUpload.newBuilder().setRequest(clientRequest),
                  caller,
                  name,
                  found.getTenant()),
              caller.route(),
              found);
      return StoredBlocks.from(client, bytes, tools, limits::isAwaitedMemoryScarce);
    }
  }

  /** Refuses a write that cannot succeed, and returns its bucket, tenant and partition. */
  public CatalogResult check(Request request) {
    long size = request.size().orElse(0);
    if (size > Limits.MAX_OBJECT_BYTES) {
      throw new Refusal(Reason.TOO_LARGE, "an object is at most 64 TiB");
    }
    return admit(request, catalog.query(request.caller().route(), checkOf(request)));
  }

  /** A recipe of no bytes, which keeps metadata where only the enclave can read it. */
  public Recipe encryptMetadata(Request request, Metadata metadata, Tenant tenant) {
    long upload =
        begin(
                BeginUpload.newBuilder()
                    .setMetadata(metadata)
                    .setCustomerKey(request.customerKey()),
                request.caller(),
                request.name(),
                tenant)
            .getUpload();
    try {
      cluster.enclave().call(Calls.FEED, Feed.newBuilder().setUpload(upload).setLast(true).build());
      return request.finish(finish(upload).getRecipe());
    } finally {
      cluster.enclave().close(Calls.CLOSE_UPLOAD, upload);
    }
  }

  private Stored put(Request request, BeginUpload.Builder begin, Opener content) {
    Optional<CatalogResult> glanced = begin.hasRequest() ? Optional.empty() : glance(request);
    CatalogResult checked = glanced.orElseGet(() -> check(request));
    Route route = request.caller().route();
    ObjectName name = request.name().toBuilder().setMode(checked.getBucket().getMode()).build();
    try (TransferLimits.Turn _ = limits.startUpload();
        var hold = new UploadHold(cluster, request.caller())) {
      Begun upload = begin(begin, request.caller(), name, checked.getTenant());
      OpenWindow.Tools tools = toolsFor(upload, route, checked);
      try (Intake intake = content.open(name.getMode(), tools, hold)) {
        Optional<OpenWindow> last =
            intake.takeAll(checked.hasRoom() ? checked.getRoom() : Long.MAX_VALUE);
        CatalogCommand.PutObject.Builder put =
            CatalogCommand.PutObject.newBuilder()
                .setName(name)
                .setConditions(request.caller().forWriteTo(name, request.conditions()))
                .setHoldId(hold.id());
        glanced.ifPresent(it -> put.setKeyVersion(it.getTenant().getKeyVersion()));
        Stored stored =
            Retry.whileOutdated(
                () -> commit(request, put, tools, last),
                () -> {
                  if (put.hasKeyVersion()) {
                    cluster.keys().refreshTenant(name.getTenantId());
                    put.clearKeyVersion();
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
      seen = catalog.queryStale(request.caller().route(), checkOf(request));
    } catch (Refusal perhapsOutOfDate) {
      return Optional.empty();
    }
    return Optional.of(admit(request, seen)).filter(it -> it.getBucket().getMode() == Mode.GATEWAY);
  }

  /** A part's key is known only from its upload. */
  private CatalogResult admit(Request request, CatalogResult checked) {
    for (Multipart upload : checked.getUploadsList()) {
      request.caller().require(Scope.Action.WRITE, request.name().getBucket(), upload.getKey());
      CustomerKeys.requireIff(upload.getCustomerKeyed(), request.customerKey());
    }
    cluster.room().require();
    return checked;
  }

  private static CatalogQuery.Builder checkOf(Request request) {
    if (request.name().getUploadId().isEmpty()) {
      request.caller().require(Scope.Action.WRITE, request.name());
    } else {
      request.caller().requireIn(Scope.Action.WRITE, request.name().getBucket());
    }
    return CatalogQuery.newBuilder()
        .setCheckPut(
            CatalogQuery.CheckPut.newBuilder()
                .setName(request.name())
                .setConditions(
                    request
                        .caller()
                        .forWriteTo(request.name(), request.caller().checked(request.conditions())))
                .setSize(request.size().orElse(0)));
  }

  private Stored commit(
      Request request,
      CatalogCommand.PutObject.Builder put,
      OpenWindow.Tools tools,
      Optional<OpenWindow> last) {
    Finished finished = finish(tools.upload());
    long ofPages = tools.segments().storePages(finished.getPagesList());
    put.setRecipe(request.finish(finished.getRecipe()))
        .setGeneration(Math.min(ofPages, last.map(OpenWindow::generation).orElse(ofPages)));
    return new Stored(
        put.getRecipe(),
        catalog.run(request.caller().route(), CatalogCommand.newBuilder().setPutObject(put)));
  }

  private Begun begin(BeginUpload.Builder begin, Caller caller, ObjectName name, Tenant tenant) {
    begin.setLimitedKey(caller.limitedSender());
    begin.setName(name).setShards(shards.count()).setKeyVersion(tenant.getKeyVersion());
    return cluster.keys().callAsTenant(name.getTenantId(), Calls.BEGIN_UPLOAD, begin.build());
  }

  private Finished finish(long upload) {
    return cluster
        .enclave()
        .call(
            Calls.FINISH_UPLOAD,
            FinishUpload.newBuilder()
                .setUpload(upload)
                .setModifiedMillis(catalog.clock().latestMillis())
                .build());
  }

  private Intake streamed(
      OpenWindow.Tools tools,
      UploadHold hold,
      Blocks content,
      Optional<TransferLimits.Steps> steps) {
    return new WindowPipeline(tools, hold, content, limits.uploadBytes(), steps, cluster.time());
  }

  private OpenWindow.Tools toolsFor(Begun upload, Route route, CatalogResult checked) {
    var segments =
        new SegmentSender(
            cluster, route, upload.getZoneId(), checked.getPartition().getGeneration());
    return new OpenWindow.Tools(
        cluster.enclave(), upload.getUpload(), shards, segments, cluster.room(), received);
  }
}
