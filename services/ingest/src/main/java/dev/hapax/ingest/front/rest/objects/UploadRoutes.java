package dev.hapax.ingest.front.rest.objects;

import com.google.protobuf.ByteString;
import dev.hapax.api.ObjectApi;
import dev.hapax.api.ObjectMetadata;
import dev.hapax.api.Param;
import dev.hapax.http.Exchange;
import dev.hapax.ingest.front.rest.RestRequest;
import dev.hapax.ingest.front.rest.Router;
import dev.hapax.ingest.operations.compose.Multiparts;
import dev.hapax.ingest.operations.objects.Buckets;
import dev.hapax.ingest.operations.objects.Names;
import dev.hapax.ingest.operations.upload.Uploader;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.ETags;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.BeginUpload;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.catalog.Multipart;
import dev.hapax.protocol.recipe.Metadata;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.PartVersion;
import dev.hapax.protocol.recipe.Recipe;
import java.io.InputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The routes for multipart uploads. */
public record UploadRoutes(Multiparts multiparts, Uploader uploader, Buckets buckets)
    implements Router.Routes {
  /** This holds 10,000 parts, however the list is indented. */
  private static final int MAX_COMPLETION_BYTES = 2 << 20;

  @Override
  public void addTo(Router router) {
    router.json(ObjectApi.CREATE_UPLOAD, this::create);
    router.json(ObjectApi.LIST_UPLOADS, this::list);
    router.json(ObjectApi.LIST_PARTS, this::parts);
    router.empty(ObjectApi.ABORT_UPLOAD, it -> multiparts.abort(handle(it)));
    router.json(ObjectApi.PUT_PART, this::putPart);
    router.json(ObjectApi.COMPLETE_UPLOAD, this::complete);
  }

  private ObjectApi.Upload create(RestRequest<ObjectApi.NewUpload> request) {
    ObjectApi.NewUpload body = request.body();
    ObjectName object = Names.object(request.caller(), request.bucket(), body.key());
    Metadata metadata =
        ObjectMetadata.checked(body.contentType().orElse(""), body.metadata().orElse(Map.of()));
    boolean given = body.contentType().isPresent() || body.metadata().isPresent();
    return describe(
        multiparts.create(request.caller(), object, Optional.of(metadata).filter(_ -> given)));
  }

  private ObjectApi.UploadPage list(RestRequest<Void> request) {
    CatalogQuery.ListUploads.Builder query =
        CatalogQuery.ListUploads.newBuilder()
            .setBucket(request.bucket())
            .setPrefix(request.keyPart(Param.PREFIX))
            .setAfter(request.find(Param.AFTER).map(Param::uploadId).orElse(ByteString.EMPTY))
            .setLimit(request.limit());
    CatalogResult page = buckets.uploads(request.caller(), query);
    var uploads = page.getUploadsList().stream().map(UploadRoutes::describe).toList();
    return new ObjectApi.UploadPage(uploads, page.getMore() ? uploads.getLast().id() : null);
  }

  private ObjectApi.PartPage parts(RestRequest<Void> request) {
    Multiparts.UploadRef upload = handle(request);
    String after = request.find(Param.AFTER_PART).orElse("0");
    int first = after.equals("0") ? 1 : partNumber(after) + 1;
    CatalogResult page = multiparts.parts(upload, first, request.limit());
    List<ObjectApi.Part> parts = new ArrayList<>();
    new TreeMap<>(page.getPartsMap()).forEach((number, part) -> parts.add(describe(number, part)));
    Integer next = page.getMore() ? parts.getLast().number() : null;
    return new ObjectApi.PartPage(Bytes.hex(upload.id()), page.getUploads(0).getKey(), parts, next);
  }

  private ObjectApi.Part putPart(RestRequest<InputStream> request) {
    Exchange exchange = request.exchange();
    int number = partNumber(request.get(Param.NUMBER));
    UploadHeaders.requirePlainBody(exchange);
    UploadHeaders.requireNoCopy(request);
    UploadHeaders.requireNoMetadata(
        request, "metadata goes with the start of the upload, not with a part");
    ObjectName name = handle(request).part(number);
    var target =
        new Uploader.Request(
            request.caller(), name, ConditionHeaders.read(request), exchange.contentLength());
    Uploader.Stored stored = uploader.put(target, Metadata.getDefaultInstance(), exchange.body());
    request.setStatus(stored.created() ? 201 : 200);
    request.setHeader(Param.ETAG, ETags.of(stored.recipe().getVersion()));
    return describe(number, stored.recipe());
  }

  private ObjectApi.StoredObject complete(RestRequest<ObjectApi.Completion> request) {
    Multiparts.UploadRef upload = handle(request);
    UploadHeaders.requireNoMetadata(
        request, "metadata goes with the start of the upload, not with its completion");
    List<PartVersion> parts =
        request.body(MAX_COMPLETION_BYTES).parts().stream().map(UploadRoutes::versionOf).toList();
    Multiparts.Completed done =
        multiparts.complete(
            upload, parts, ConditionHeaders.read(request), BeginUpload.newBuilder());
    return ObjectRoutes.answerWrite(request, done.key(), done.stored());
  }

  private static PartVersion versionOf(ObjectApi.PartRef part) {
    ByteString version = ETags.version(part.etag());
    return PartVersion.newBuilder().setNumber(part.number()).setVersion(version).build();
  }

  private static Multiparts.UploadRef handle(RestRequest<?> request) {
    return new Multiparts.UploadRef(
        request.caller(), request.bucket(), Param.uploadId(request.get(Param.UPLOAD)));
  }

  private static int partNumber(String text) {
    Refusal.require(
        text.matches("[1-9]\\d{0,4}") && Integer.parseInt(text) <= Limits.MAX_PARTS,
        "parts are numbered from 1 to " + Limits.MAX_PARTS);
    return Integer.parseInt(text);
  }

  private static ObjectApi.Upload describe(Multipart upload) {
    return new ObjectApi.Upload(
        Bytes.hex(upload.getId()),
        upload.getKey(),
        upload.getPartBytes(),
        Instant.ofEpochMilli(upload.getCreatedMillis()),
        Instant.ofEpochMilli(upload.getTouchedMillis()));
  }

  private static ObjectApi.Part describe(int number, Recipe part) {
    Instant modified = Instant.ofEpochMilli(part.getModifiedMillis());
    return new ObjectApi.Part(number, part.getSize(), ETags.of(part.getVersion()), modified);
  }
}
