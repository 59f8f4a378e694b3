package dev.hapax.ingest.operations.upload;

import com.google.protobuf.ByteString;
import dev.hapax.cluster.Cluster;
import dev.hapax.cluster.CustomerKeys;
import dev.hapax.http.Source;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.ingest.operations.download.SegmentFetcher;
import dev.hapax.ingest.operations.limits.TransferLimits;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.BeginUpload;
import dev.hapax.protocol.calls.BeginUploadResult;
import dev.hapax.protocol.calls.Feed;
import dev.hapax.protocol.calls.FinishUpload;
import dev.hapax.protocol.calls.Frame;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.CatalogReply;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.catalog.Conditions;
import dev.hapax.protocol.catalog.Multipart;
import dev.hapax.protocol.catalog.Scope;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.recipe.Metadata;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import io.micrometer.core.instrument.Counter;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** Checks a write and picks the source of its content. {@link UploadDriver} does the rest. */
public final class Uploader {
  /**
   * A write, apart from its metadata and content.
   *
   * @param size a hint that lets a hopeless upload be refused before its body is sent
   * @param customerKey empty for none
   * @param annotate adds notes and locks to the finished recipe
   * @param parents the keys that a client's hints refer to; without any, a parent is guessed
   */
  public record Request(
      Caller caller,
      ObjectName name,
      Conditions conditions,
      OptionalLong size,
      ByteString customerKey,
      UnaryOperator<Recipe> annotate,
      List<String> parents) {
    public Request(
        Caller caller,
        ObjectName name,
        Conditions conditions,
        OptionalLong size,
        ByteString customerKey,
        UnaryOperator<Recipe> annotate) {
      this(caller, name, conditions, size, customerKey, annotate, List.of());
    }

    public Request(Caller caller, ObjectName name, Conditions conditions, OptionalLong size) {
      this(caller, name, conditions, size, ByteString.EMPTY, UnaryOperator.identity());
    }

    public Request named(ObjectName other) {
      return new Request(caller, other, conditions, size, customerKey, annotate, parents);
    }

    public Request withParents(List<String> keys) {
      return new Request(caller, name, conditions, size, customerKey, annotate, keys);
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

  /**
   * The stored blocks of a write to a volume. The enclave keeps their addresses in the upload.
   *
   * @param generation the oldest generation in which one of them was given its address
   */
  public record StoredBlocks(UploadDriver upload, long generation) {}

  /**
   * A put that has ended in the enclave. A refusal that an ordinary put would retry is final here.
   */
  public interface PreparedPut {
    /** Sends the commit. The result waits for the catalog's reply. */
    Supplier<Stored> commit();
  }

  private interface Commit<T> {
    T of(UploadDriver upload, Request request, ContentSource source, OptionalInt staleKeyVersion);
  }

  private final Cluster cluster;
  private final SegmentFetcher segments;
  private final TransferLimits limits;
  private final RecentChecks recentChecks;
  private final Counter received;

  public Uploader(Cluster cluster, SegmentFetcher segments, TransferLimits limits) {
    this.cluster = cluster;
    this.segments = segments;
    this.limits = limits;
    recentChecks = new RecentChecks(cluster.catalog(), cluster.time());
    received = cluster.metrics().counter("hapax.upload.bytes");
  }

  public Stored put(Request request, Metadata metadata, Source body) {
    return put(
        request,
        BeginUpload.newBuilder().setMetadata(metadata).setCustomerKey(request.customerKey()),
        (upload, _) -> stream(upload, new BodyBlocks(body, request.size()), Optional.empty()));
  }

  /** Stores an object from a session. The client sends once the upload is accepted. */
  public Stored putInSession(Request request, Frame clientRequest, ClientFrames client) {
    ByteString tenantId = request.caller().tenantId();
    return put(
        request,
        BeginUpload.newBuilder().setRequest(clientRequest),
        (upload, mode) -> {
          client.send(ByteString.EMPTY);
          return mode == Mode.CLIENT_ENCRYPTED
              ? new ClaimSource(upload, client, bytes -> limits.reserve(tenantId, bytes))
              : stream(upload, client, Optional.of(limits.stridesOf(tenantId)));
        });
  }

  /** Takes a sealed object that comes in one block up to its commit. */
  public PreparedPut preparePut(Request request, Frame clientRequest, ByteString block) {
    return run(
        request,
        BeginUpload.newBuilder().setRequest(clientRequest),
        (upload, mode) -> {
          Refusal.require(mode == Mode.SEALED, "only a sealed bucket takes a batch of puts");
          return stream(
              upload,
              _ -> new Blocks.Block(block, /* last= */ true),
              Optional.of(limits.stridesOf(request.caller().tenantId())));
        },
        UploadDriver::prepareCommit);
  }

  /**
   * Stores the blocks of a write to a volume. Their memory is free before the volume is committed.
   */
  public StoredBlocks putBlocks(
      Caller caller,
      ObjectName name,
      CatalogResult volume,
      int bytes,
      Frame clientRequest,
      ClientFrames client) {
    try (TransferLimits.Permit _ = limits.startUpload();
        TransferLimits.Reservation _ = limits.reserve(caller.tenantId(), bytes)) {
      UploadDriver upload =
          begin(caller, name, volume, BeginUpload.newBuilder().setRequest(clientRequest));
      try {
        return new StoredBlocks(
            upload, upload.storeBlocks(new VolumeSource(upload, client, bytes, limits)));
      } catch (RuntimeException e) {
        upload.close();
        throw e;
      }
    }
  }

  /** Begins a copy or a multipart completion. The builder brings metadata or a client's frame. */
  public UploadDriver beginCompose(
      Request target, CatalogResult checked, BeginUpload.Builder begin) {
    return begin(
        target.caller(),
        nameIn(checked, target),
        checked,
        begin.setOfExistingPages(true).setCustomerKey(target.customerKey()));
  }

  /** Refuses a write that cannot succeed, and returns its bucket, tenant and partition. */
  public CatalogResult check(Request request) {
    long size = request.size().orElse(0);
    if (size > Limits.MAX_OBJECT_BYTES) {
      throw new Refusal(Reason.TOO_LARGE, "an object is at most 64 TiB");
    }
    return admit(request, cluster.catalog().query(request.caller().route(), checkOf(request)));
  }

  /** Returns a recipe without content, which keeps metadata that only the enclave can read. */
  public Recipe encryptMetadata(Request request, Metadata metadata, CatalogResult checked) {
    BeginUpload.Builder begin =
        BeginUpload.newBuilder().setMetadata(metadata).setCustomerKey(request.customerKey());
    try (UploadDriver upload = begin(request.caller(), request.name(), checked, begin)) {
      upload.feed(Feed.newBuilder().setLast(true));
      return request.finish(upload.finish(FinishUpload.newBuilder()).getRecipe());
    }
  }

  private Stored put(
      Request request,
      BeginUpload.Builder begin,
      BiFunction<UploadDriver, Mode, ContentSource> sourceFor) {
    return run(request, begin, sourceFor, UploadDriver::commitObject);
  }

  private <T> T run(
      Request request,
      BeginUpload.Builder begin,
      BiFunction<UploadDriver, Mode, ContentSource> sourceFor,
      Commit<T> commit) {
    Optional<CatalogResult> stale = checkStale(request, begin.hasRequest());
    CatalogResult checked = stale.orElseGet(() -> check(request));
    ObjectName name = nameIn(checked, request);
    try (TransferLimits.Permit _ = limits.startUpload();
        UploadDriver upload =
            begin(request.caller(), name, checked, begin, parentsOf(request, name));
        ContentSource source = sourceFor.apply(upload, name.getMode())) {
      return commit.of(
          upload,
          request,
          source,
          stale.stream().mapToInt(it -> it.getTenant().getKeyVersion()).findAny());
    }
  }

  /** The commit checks everything again, so only a refusal has to be up to date. */
  private Optional<CatalogResult> checkStale(Request request, boolean isInSession) {
    if (request.size().orElse(Long.MAX_VALUE) > Limits.SMALL_BYTES) {
      return Optional.empty();
    }
    ByteString keyId = request.conditions().getBucketKeyId();
    // A bucket that was replaced meanwhile would have another key, so its mode is certain.
    return recentChecks
        .find(request.caller().route(), checkOf(request))
        .filter(it ->
            isInSession
                ? !keyId.isEmpty() && keyId.equals(it.getBucket().getKeyId())
                : it.getBucket().getMode() == Mode.GATEWAY)
        .map(it -> admit(request, it));
  }

  /** Checks a part's key, which only its multipart upload knows, and the free disk space. */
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

  private Optional<UploadParents> parentsOf(Request request, ObjectName name) {
    return UploadParents.areAllowedFor(request.caller())
        ? Optional.of(new UploadParents(cluster, segments, limits, request, name))
        : Optional.empty();
  }

  private UploadDriver begin(
      Caller caller, ObjectName name, CatalogResult checked, BeginUpload.Builder begin) {
    return begin(caller, name, checked, begin, Optional.empty());
  }

  private UploadDriver begin(
      Caller caller,
      ObjectName name,
      CatalogResult checked,
      BeginUpload.Builder begin,
      Optional<UploadParents> parents) {
    begin
        .setName(name)
        .setLimitedKey(caller.limitedSender())
        .setMayStage(checked.getMayStage())
        .setShards(cluster.shards().count())
        .setKeyVersion(checked.getTenant().getKeyVersion());
    BeginUploadResult begun =
        cluster.keys().callAsTenant(name.getTenantId(), Calls.BEGIN_UPLOAD, begin.build());
    return new UploadDriver(
        cluster,
        caller,
        name,
        checked,
        begun,
        parents.filter(_ -> begun.getTakesParents()),
        received);
  }

  private ContentSource stream(
      UploadDriver upload, Blocks content, Optional<TransferLimits.StrideReservation> strides) {
    return new StreamSource(upload, content, limits.uploadBytes(), strides, cluster.time());
  }

  private static ObjectName nameIn(CatalogResult checked, Request request) {
    return request.name().toBuilder().setMode(checked.getBucket().getMode()).build();
  }
}
