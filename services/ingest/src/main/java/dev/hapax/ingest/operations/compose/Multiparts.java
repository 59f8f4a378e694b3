package dev.hapax.ingest.operations.compose;

import com.google.protobuf.ByteString;
import dev.hapax.cluster.Cluster;
import dev.hapax.cluster.CustomerKeys;
import dev.hapax.cluster.NoteCodec;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.ingest.operations.limits.TransferLimits;
import dev.hapax.ingest.operations.upload.UploadDriver;
import dev.hapax.ingest.operations.upload.Uploader;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.BeginUpload;
import dev.hapax.protocol.calls.FinishUpload;
import dev.hapax.protocol.calls.FinishUploadResult;
import dev.hapax.protocol.calls.PageToStore;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.catalog.Conditions;
import dev.hapax.protocol.catalog.Multipart;
import dev.hapax.protocol.catalog.Scope;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.recipe.Metadata;
import dev.hapax.protocol.recipe.NamedRecipe;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.PartVersion;
import dev.hapax.protocol.recipe.Recipe;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;

/** Multipart uploads. A part is stored like an object, and completion only joins pages. */
public record Multiparts(Cluster cluster, Uploader uploader, TransferLimits limits) {
  private static final int PARTS_AT_ONCE = 200;

  public record UploadRef(Caller caller, String bucket, ByteString id) {
    public ObjectName part(int number) {
      return caller.object(bucket, "").toBuilder().setUploadId(id).setPart(number).build();
    }
  }

  public record Completed(String key, Uploader.Stored stored) {}

  public Multipart create(Caller caller, ObjectName object, Optional<Metadata> metadata) {
    return create(
        new Uploader.Request(caller, object, Conditions.getDefaultInstance(), OptionalLong.empty()),
        metadata);
  }

  /** The request's notes and locks go on part 0, with the metadata. */
  public Multipart create(Uploader.Request request, Optional<Metadata> metadata) {
    Caller caller = request.caller();
    ObjectName object = request.name();
    CatalogResult checked = uploader.check(request);
    Mode mode = checked.getBucket().getMode();
    Refusal.require(
        metadata.isEmpty() || mode == Mode.GATEWAY,
        "a sealed bucket takes metadata only through a session, with the completion; for S3 tools there is hapax proxy");
    long now = cluster.catalog().clock().latestMillis();
    Multipart upload =
        Multipart.newBuilder()
            .setId(Bytes.randomId())
            .setKey(object.getKey())
            .setCustomerKeyed(!request.customerKey().isEmpty())
            .setCreatedMillis(now)
            .setTouchedMillis(now)
            .build();
    ObjectName first =
        new UploadRef(caller, object.getBucket(), upload.getId())
            .part(0).toBuilder().setMode(mode).build();
    CatalogCommand.CreateMultipart.Builder create =
        CatalogCommand.CreateMultipart.newBuilder()
            .setTenantId(caller.tenantId())
            .setBucket(object.getBucket())
            .setMode(mode)
            .setUpload(upload);
    metadata.ifPresent(
        it -> create.setMetadata(uploader.encryptMetadata(request.named(first), it, checked)));
    cluster.catalog().run(caller.route(), CatalogCommand.newBuilder().setCreateMultipart(create));
    return upload;
  }

  public void abort(UploadRef upload) {
    var _ = parts(upload, 0, 1);
    cluster
        .catalog()
        .run(
            upload.caller().route(), CatalogCommand.newBuilder().setAbortMultipart(upload.part(0)));
  }

  /** Returns the upload, its bucket and tenant, and its parts from the given number on. */
  public CatalogResult parts(UploadRef upload, int from, int limit) {
    upload.caller().requireIn(Scope.Action.WRITE, upload.bucket());
    CatalogResult page =
        cluster
            .catalog()
            .query(
                upload.caller().route(),
                CatalogQuery.newBuilder()
                    .setListParts(
                        CatalogQuery.ListParts.newBuilder()
                            .setFrom(upload.part(from))
                            .setLimit(limit)));
    upload.caller().require(Scope.Action.WRITE, upload.bucket(), page.getUploads(0).getKey());
    return page;
  }

  /** Joins the listed parts and drops the others. The builder may carry a client's frame. */
  public Completed complete(
      UploadRef upload, List<PartVersion> parts, Conditions conditions, BeginUpload.Builder begin) {
    return complete(
        upload,
        parts,
        object -> new Uploader.Request(upload.caller(), object, conditions, OptionalLong.empty()),
        begin);
  }

  public Completed complete(
      UploadRef upload,
      List<PartVersion> parts,
      Function<ObjectName, Uploader.Request> request,
      BeginUpload.Builder begin) {
    requireRising(parts);
    CatalogResult first = parts(upload, 0, 1);
    ObjectName object = upload.caller().object(upload.bucket(), first.getUploads(0).getKey());
    Uploader.Request target = request.apply(object);
    CustomerKeys.requireIff(first.getUploads(0).getCustomerKeyed(), target.customerKey());
    CatalogResult checked = uploader.check(target);
    try (TransferLimits.Permit _ = limits.startUpload();
        UploadDriver composed = uploader.beginCompose(target, checked, begin)) {
      if (first.containsParts(0)) {
        composed.addParts(List.of(named(upload, first, 0)));
      }
      List<PageToStore> parents = new ArrayList<>();
      var copiedBytes = new AtomicLong();
      inBatches(
          upload,
          parts,
          batch -> {
            parents.addAll(composed.addParts(batch));
            batch.forEach(part -> copiedBytes.addAndGet(part.getRecipe().getCopiedBytes()));
          });
      FinishUploadResult finished = composed.finish(FinishUpload.newBuilder());
      parents.addAll(finished.getPagesList());
      Recipe begun = first.getPartsOrDefault(0, Recipe.getDefaultInstance());
      Recipe joined =
          new NoteCodec(cluster.keys(), object.getTenantId(), target.customerKey())
              .carryTags(
                  begun,
                  finished.getRecipe().toBuilder()
                      .setVersionState(begun.getVersionState())
                      .setCopiedBytes(copiedBytes.get())
                      .build());
      CatalogCommand.PutObject.Builder put =
          CatalogCommand.PutObject.newBuilder()
              .setParts(
                  CatalogCommand.Parts.newBuilder().setUploadId(upload.id()).addAllParts(parts));
      return composed.untilAccepted(() -> {
        var oldest = new AtomicLong(composed.storePages(parents));
        inBatches(
            upload,
            parts,
            batch -> oldest.accumulateAndGet(composed.storePages(rootsOf(batch)), Math::min));
        return new Completed(
            object.getKey(),
            composed.commitRecipe(target, joined, put.setGeneration(oldest.get())));
      });
    }
  }

  /** Reads the parts anew each time, since 10,000 recipes are too many to keep. */
  private void inBatches(
      UploadRef upload, List<PartVersion> parts, Consumer<List<NamedRecipe>> use) {
    for (int next = 0; next < parts.size(); ) {
      CatalogResult page = parts(upload, parts.get(next).getNumber(), PARTS_AT_ONCE);
      int lastInPage =
          page.getMore() ? Collections.max(page.getPartsMap().keySet()) : Limits.MAX_PARTS;
      List<NamedRecipe> batch = new ArrayList<>();
      for (; next < parts.size() && parts.get(next).getNumber() <= lastInPage; next++) {
        PartVersion listed = parts.get(next);
        Refusal.require(
            page.containsParts(listed.getNumber())
                && page.getPartsOrThrow(listed.getNumber())
                    .getVersion()
                    .equals(listed.getVersion()),
            "part " + listed.getNumber() + " is missing, or has another ETag");
        batch.add(named(upload, page, listed.getNumber()));
      }
      use.accept(batch);
    }
  }

  /** Returns the parts' roots as pages to store, since their catalog records will go. */
  private static List<PageToStore> rootsOf(List<NamedRecipe> parts) {
    return parts.stream()
        .map(NamedRecipe::getRecipe)
        .filter(recipe -> recipe.getSize() > 0)
        .map(recipe ->
            PageToStore.newBuilder()
                .setSlot(Limits.slotOfPage(recipe.getRoot().getId()))
                .setSegment(recipe.getRoot())
                .build())
        .toList();
  }

  private static NamedRecipe named(UploadRef upload, CatalogResult page, int number) {
    return NamedRecipe.newBuilder()
        .setName(upload.part(number).toBuilder().setMode(page.getBucket().getMode()))
        .setRecipe(page.getPartsOrThrow(number))
        .build();
  }

  private static void requireRising(List<PartVersion> parts) {
    Refusal.require(!parts.isEmpty(), "an upload needs at least one part");
    int before = 0;
    for (PartVersion part : parts) {
      Refusal.require(
          part.getNumber() > before && part.getNumber() <= Limits.MAX_PARTS,
          "parts are listed once each, in rising order, with numbers from 1 to "
              + Limits.MAX_PARTS);
      before = part.getNumber();
    }
  }
}
